"""A plan file: all that must change in one module, in that module's own names. `files.py` says how it may change."""

from dataclasses import dataclass
from typing import Literal

from ldslower.amdgpu.launch import Launches
from ldslower.amdgpu.target import Machine
from ldslower.formats.allocas import Slot
from ldslower.formats.records import Record
from ldslower.toolchain.assembly import Figures


@dataclass(frozen=True)
class Member:
    """The bytes of a struct that one variable, or the block of slices, takes."""

    offset: int
    size: int
    name: str
    """The variable, if this module has it."""


@dataclass(frozen=True)
class Struct:
    """A new LDS global that holds variables at fixed offsets."""

    name: str
    address: int
    size: int
    align: int
    members: tuple[Member, ...]
    records: tuple[Record, ...] = ()
    """What it holds. Only the struct that all kernels share under `--strategy module` has these."""
    is_external: bool = False
    is_as_llvms: bool = False
    """Is it the very struct that LLVM's pass would make? Then its type, addresses and hints must be LLVM's too."""

    def overlapping(self) -> dict[str, list[str]]:
        """Each variable that shares bytes, with the others that it shares them with."""
        found: dict[str, list[str]] = {}
        earlier: list[Member] = []
        for member in sorted(self.members, key=lambda member: member.offset):
            earlier = [other for other in earlier if other.offset + other.size > member.offset]
            for other in earlier:
                found.setdefault(member.name, []).append(other.name)
                found.setdefault(other.name, []).append(member.name)
            earlier.append(member)
        return found


@dataclass(frozen=True)
class Table:
    """A lookup table, with a row for each kernel id."""

    name: str
    is_new: bool
    columns: tuple[Record, ...]
    rows: tuple[tuple[int | None, ...], ...]
    """By kernel id."""
    is_constant: bool = False
    """A constant table has one row, which is right for every kernel.

    The code gets the numbers, and no table is written.
    """


@dataclass(frozen=True)
class Fixed:
    """A variable that keeps a symbol of its own, and gets an address."""

    name: str
    address: int
    align: int
    external_name: str = ""
    """If set, it becomes an `external hidden` declaration of this name, which ThinLTO can neither copy nor split."""
    size: int = 0
    """If not 0, its size in bytes. This module knows it only as an array of unknown bound."""


@dataclass(frozen=True)
class Place:
    """Where a variable now lies, and so what each use of its name is replaced by."""

    name: str
    home: Literal["struct", "table", "global", "address"]
    index: int = 0
    """Which struct or table; or the address itself."""
    start: int = 0
    """Where the variable starts in its struct."""
    offset: int = 0
    """How far into the variable the name points, if it is an alias."""
    base: str = ""
    """The global that is its home."""
    align: int = 1
    """The alignment that the variable's address is known to have."""

    def named(self, name: str, offset: int) -> "Place":
        """The same place, for a name that points so far into the variable."""
        return Place(name, self.home, self.index, self.start, offset, self.base, self.align)


@dataclass(frozen=True)
class Slices:
    """A function's promoted allocas. A kernel finds work-item 0's bytes in a struct, a callee in a table."""

    function: str
    slots: tuple[Slot, ...]
    home: Place
    stride: int = 0


@dataclass(frozen=True)
class KernelEdit:
    """All that changes in one kernel."""

    name: str
    size: int
    is_exact: bool
    kernel_id: int | None = None
    places: tuple[Place, ...] = ()
    structs: tuple[int, ...] = ()
    records: tuple[Record, ...] = ()
    dynamic_align: int = 0
    """If not 0, the kernel gets a symbol of its own for dynamic LDS."""
    dynamic_names: tuple[tuple[str, int], ...] = ()
    """The names, each with its offset, that the symbol replaces."""
    needs_guard: bool = False
    explicit_uses: tuple[str, ...] = ()
    promoted_within: int | None = None
    barriers: tuple[int, ...] = ()
    clears: tuple[tuple[Place, int], ...] = ()
    """Variables to fill with zeros at the start, each with its size."""
    cleared: tuple[str, ...] = ()
    """The tags of the variables in `clears`, and of those that an earlier run made it clear."""
    routes: tuple[str, ...] | None = None
    """See `records.ROUTES_ATTRIBUTE`."""
    is_left_to_llc: bool = False
    """See `records.LEFT_TO_LLC_ATTRIBUTE`."""
    departs: bool = True
    """May llc make other code of it than of the input? Then the two are measured against each other."""
    least_size: int = 0
    """If llc gives the input a smaller frame than this, it has left a variable out, so its figures are void."""
    calls_functions: bool = True

    def is_worse(self, before: Figures | None, after: Figures | None) -> bool:
        if before is None or after is None or (before.lds or 0) < self.least_size:
            return False
        return after.is_worse_than(before)


@dataclass(frozen=True)
class Boundary:
    """The names by which a later link could join other modules to one that was lowered by itself."""

    closed: tuple[str, ...] = ()
    """Exported functions that lead to addresses which only this module's kernels hold."""
    provided: tuple[str, ...] = ()
    """The names through which another module could reach this one's LDS."""
    needed: tuple[str, ...] = ()
    """The names through which this module could reach another one's LDS."""
    is_lifted: bool = False
    """Is the rest of the program in sight now, so that an earlier run's guards can go?"""


@dataclass(frozen=True)
class ModulePlan:
    """All that changes in one module. With its text, that is enough to lower it."""

    name: str
    digest: str
    machine: Machine
    distribute: bool
    super_align: bool = True
    structs: tuple[Struct, ...] = ()
    tables: tuple[Table, ...] = ()
    """New tables, and earlier ones whose cells change."""
    fixed: tuple[Fixed, ...] = ()
    pins: tuple[str, ...] = ()
    everywhere: tuple[Place, ...] = ()
    """Aliases of variables that keep their own symbol."""
    in_functions: tuple[Place, ...] = ()
    kernels: tuple[KernelEdit, ...] = ()
    slices: tuple[Slices, ...] = ()
    untrue: tuple[tuple[tuple[str, ...], tuple[str, ...]], ...] = ()
    """Attributes, each with the functions, defined or declared, of which they are no longer true."""
    traps: tuple[str, ...] = ()
    left_alone: tuple[str, ...] = ()
    """Functions that shaders reach."""
    unreached: tuple[str, ...] = ()
    """Functions that use LDS and that no kernel reaches. llc may warn of them."""
    cleared: tuple[tuple[str, str], ...] = ()
    """Variables whose zero initializer the kernels now provide, each with its tag."""
    prepared_digest: str = ""
    """A digest of the text that positions and alloca names refer to. Empty in a plan of format version 1."""
    unannotated: tuple[str, ...] = ()
    """Functions that lose their type claims, because they may access bytes that another module's kernel shares."""
    dead: tuple[str, ...] = ()
    """The functions that become traps, and those that call them."""
    launches: Launches = ()
    """The shapes that were written into the kernels before the module was summarised."""
    late_launches: Launches = ()
    """The shapes that were given only when planning, and are not in the prepared text yet."""
    replaced: tuple[str, ...] = ()
    """Weak functions that another module's strong ones replace. They become declarations."""
    boundary: Boundary = Boundary()
    relies_on_wave_size: bool = False
    """Was work shared out over the lanes of a wave, in any module of the program?"""


@dataclass(frozen=True)
class PlanFile:
    """One module's plan, and what a later `plan --previous` needs besides."""

    module: ModulePlan
    scope: str
    """The tag of the module's internal names, with which `--previous` finds its addresses and ids again."""
    internal: tuple[str, ...] = ()
    """Which of the module's fixed variables are internal."""
