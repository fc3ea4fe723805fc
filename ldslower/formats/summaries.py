"""A summary file: all that planning needs to know of one module. `files.py` says how it may change.

Names are the module's own, and `layout/link` resolves them.
"""

from dataclasses import dataclass
from typing import Literal

from ldslower.amdgpu.intrinsics import FRAME_SIZE
from ldslower.amdgpu.launch import Launches
from ldslower.amdgpu.target import Machine, Shape
from ldslower.decisions import Decision, Reason
from ldslower.formats.allocas import ANY_GROUP, AllocaSummary, GroupClaim
from ldslower.formats.records import Record
from ldslower.formats.traces import Trace

StorageKind = Literal["static", "dynamic", "barrier", "constant", "guard"]

UNKNOWN_ALIGN = 1 << 32
"""The largest alignment that LLVM allows. It stands for that of a type which a summary of version 1 does not give."""


@dataclass(frozen=True)
class Storage:
    """An LDS global."""

    kind: StorageKind
    size: int
    align: int
    states_align: bool = True
    address: int | None = None
    zeroed: bool = False
    members: tuple[Record, ...] = ()
    """What an earlier lowering put in it."""
    zero_tag: str = ""
    """Set if an earlier lowering took its zero initializer away."""
    recorded_as: tuple[str, str] | None = None
    """The scope and name under which an earlier lowering gave kernels their own copies of it."""
    type_align: int = 1


@dataclass(frozen=True)
class GlobalSummary:
    """A global variable or an alias."""

    name: str
    linkage: str
    is_definition: bool
    in_comdat: bool = False
    mentions: tuple[str, ...] = ()
    alias_of: tuple[str, int] | None = None
    """The global, and the offset into it."""
    storage: Storage | None = None
    flat_mentions: tuple[str, ...] = ()
    """LDS globals whose flat address its initializer holds."""


@dataclass(frozen=True)
class TableSummary:
    """An offset table that an earlier lowering made."""

    name: str
    columns: tuple[Record, ...]
    rows: tuple[tuple[int | None, ...], ...]


@dataclass(frozen=True)
class KernelSummary:
    """What only a kernel has: its launch, its trace, and what an earlier lowering recorded on it."""

    shape: Shape
    declared_frame: tuple[int, ...] = ()
    kernel_id: int | None = None
    records: tuple[Record, ...] = ()
    promoted_within: int | None = None
    has_lds_arguments: bool = False
    trace: Trace | None = None
    untraced_because: Reason | None = None
    cleared: tuple[str, ...] = ()
    """The tags of the variables that an earlier lowering made it clear."""
    has_fixed_size: bool = False
    """Did an earlier lowering write the frame's size into its code, as the address of dynamic LDS?"""
    routes: tuple[str, ...] | None = None
    """See `records.ROUTES_ATTRIBUTE`."""
    is_left_to_llc: bool = False
    """See `records.LEFT_TO_LLC_ATTRIBUTE`."""


@dataclass(frozen=True)
class FunctionSummary:
    """A function, defined or declared, by the names that it uses."""

    name: str
    linkage: str
    is_definition: bool
    in_comdat: bool = False
    is_shader: bool = False
    is_always_inlined: bool = False
    calls: tuple[str, ...] = ()
    """The functions that it calls, directly or through a pointer whose values are known."""
    mentions: tuple[str, ...] = ()
    columns: tuple[tuple[str, int], ...] = ()
    """The columns of earlier tables that it reads."""
    calls_unknown: bool = False
    has_computed_call: bool = False
    """Does it call a pointer, an alias or inline assembly? LLVM's own pass assumes that such a call can go anywhere."""
    allocas: tuple[AllocaSummary, ...] = ()
    kernel: KernelSummary | None = None
    slice_obstacle: Reason | None = None
    """Why no alloca may move into the frame of a kernel that is, or reaches, this function."""
    may_fill_lds: bool = False
    """Does it hold a direct-to-LDS load?"""
    was_dead: bool = False
    """Did an earlier lowering find that no kernel reaches it, and put a trap into it or a callee?"""
    assumes: tuple[str, ...] = ()
    """See `records.ASSUMES_ATTRIBUTE`."""
    group: GroupClaim = ANY_GROUP
    """What it claims about the work-group, if it is no kernel."""
    may_call_back: bool = False
    """For a declaration: does it lack `nocallback`? For a definition: does it call an intrinsic that lacks it?"""
    refuses_calls: bool = False
    """Is it the wrapper by which an earlier run keeps other modules from calling a function?"""

    @property
    def calls_functions(self) -> bool:
        """Inline assembly alone is no call."""
        return self.calls_unknown or any(name != FRAME_SIZE for name in self.calls)


@dataclass(frozen=True)
class ModuleSummary:
    """All that planning needs of one module."""

    name: str
    digest: str
    """A digest of the module's text. It is empty if the summary is never stored."""
    machine: Machine
    processors: tuple[str, ...]
    """The processors that the module or the options name."""
    distribute: bool
    super_align: bool
    """This and `distribute` are the options with which copies were shared out. `apply` must use the same."""
    is_sanitized: bool = False
    globals: tuple[GlobalSummary, ...] = ()
    functions: tuple[FunctionSummary, ...] = ()
    tables: tuple[TableSummary, ...] = ()
    distributed: tuple[Decision, ...] = ()
    shared_layouts: tuple[tuple[Record, ...], ...] = ()
    prepared_digest: str = ""
    """A digest of the text after markers were lowered and copies shared out. Positions and alloca names refer to it."""
    is_lowered: bool = False
    """Has it been through a lowering, ours or LLVM's?"""
    taken_for_dynamic: tuple[str, ...] = ()
    """The external names that an earlier lowering replaced by the address of dynamic LDS."""
    removed_zeroed: tuple[str, ...] = ()
    """See `records.REMOVED_ZEROED`."""
    launches: Launches = ()
    """The shapes that were written into its kernels before it was summarised. `apply` must do that again."""

    @property
    def entities(self) -> tuple[GlobalSummary | FunctionSummary, ...]:
        return (*self.globals, *self.functions)
