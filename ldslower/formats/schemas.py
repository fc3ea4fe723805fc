"""The fields of summary files and plan files.

These classes are the format. The planner's own classes have the same fields, and explain them, but may not drift from
what is written here: a change to this file needs a new version, a sample in tests/formats, and a way to read the old
one. A field with a default came with a later version, and the default is what an earlier file means.
"""

from typing import Literal

import msgspec

Names = tuple[str, ...]
Numbers = tuple[int, ...]
Launches = tuple[tuple[str, tuple[int, int, int]], ...]
Rows = tuple[tuple[int | None, ...], ...]

UNKNOWN_ALIGN = 1 << 32
"""The largest alignment that LLVM allows. It stands for that of a type which a summary of version 1 does not give."""


class _Schema(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Machine(_Schema, frozen=True):
    triple: str
    processor: str
    features: str
    is_guess: bool


class Record(_Schema, frozen=True):
    name: str
    scope: str
    kind: Literal["variable", "shared", "slice", "dynamic", "stride"]
    address: int
    size: int
    align: int
    stride: int


Records = tuple[Record, ...]


# Summaries


class Storage(_Schema, frozen=True):
    kind: Literal["static", "dynamic", "barrier", "constant", "guard"]
    size: int
    align: int
    states_align: bool
    address: int | None
    zeroed: bool
    members: Records
    zero_tag: str
    recorded_as: tuple[str, str] | None = None
    type_align: int = UNKNOWN_ALIGN


class Global(_Schema, frozen=True):
    name: str
    linkage: str
    is_definition: bool
    in_comdat: bool
    mentions: Names
    alias_of: tuple[str, int] | None
    storage: Storage | None
    flat_mentions: Names


class EarlierTable(_Schema, frozen=True):
    name: str
    columns: Records
    rows: Rows


class Shape(_Schema, frozen=True):
    processor_name: str
    wave: int
    cu_mode: bool
    fewest_items: int
    most_items: int
    least_waves: int
    most_waves: int
    sizes: tuple[int, int, int] | None


class Step(_Schema, frozen=True):
    kind: Literal[
        "point", "access", "release", "acquire", "fence", "barrier", "signal", "wait", "drain", "marker", "skew"
    ]
    successors: Numbers
    reads: Numbers
    writes: Numbers
    rewrites: Numbers
    copies: Numbers
    position: int | None
    extent: Literal["", "instruction", "call", "late call", "branch"] = ""
    site: tuple[int, int] | None = None
    accesses: tuple[tuple[int, tuple[int, int]], ...] = ()


class Trace(_Schema, frozen=True):
    variables: Names
    steps: tuple[Step, ...]
    always_live: tuple[tuple[str, str], ...]
    followed: Names
    unfollowed: Names


class Kernel(_Schema, frozen=True):
    shape: Shape
    declared_frame: Numbers
    kernel_id: int | None
    records: Records
    promoted_within: int | None
    has_lds_arguments: bool
    trace: Trace | None
    untraced_because: str
    cleared: Names
    has_fixed_size: bool = False
    routes: Names | None = None
    is_left_to_llc: bool = False


class GroupClaim(_Schema, frozen=True):
    most_items: int
    sizes: tuple[int, int, int] | None


_ANY_GROUP = GroupClaim(1024, None)


class Alloca(_Schema, frozen=True):
    name: str
    size: int
    align: int
    weight: int
    obstacle: str
    llc_would: bool
    needs_own_bytes: bool
    is_compared_with_null: bool
    never_live_with: Names
    enters_inlined: bool
    group: GroupClaim = _ANY_GROUP


class Function(_Schema, frozen=True):
    name: str
    linkage: str
    is_definition: bool
    in_comdat: bool
    is_shader: bool
    is_always_inlined: bool
    calls: Names
    mentions: Names
    columns: tuple[tuple[str, int], ...]
    calls_unknown: bool
    has_computed_call: bool
    allocas: tuple[Alloca, ...]
    kernel: Kernel | None
    slice_obstacle: str = ""
    may_fill_lds: bool = True
    was_dead: bool = False
    assumes: Names = ()
    group: GroupClaim = _ANY_GROUP
    may_call_back: bool = True
    refuses_calls: bool = False


class Decision(_Schema, frozen=True):
    function: str
    subject: str
    done: bool
    reason: str


class Summary(_Schema, frozen=True):
    name: str
    digest: str
    machine: Machine
    processors: Names
    distribute: bool
    super_align: bool
    is_sanitized: bool
    globals: tuple[Global, ...]
    functions: tuple[Function, ...]
    tables: tuple[EarlierTable, ...]
    distributed: tuple[Decision, ...]
    shared_layouts: tuple[Records, ...]
    prepared_digest: str = ""
    is_lowered: bool = False
    taken_for_dynamic: Names = ()
    removed_zeroed: Names = ()
    launches: Launches = ()


# Plans


class Member(_Schema, frozen=True):
    offset: int
    size: int
    name: str


class Struct(_Schema, frozen=True):
    name: str
    address: int
    size: int
    align: int
    members: tuple[Member, ...]
    records: Records
    is_external: bool
    is_as_llvms: bool = False


class Table(_Schema, frozen=True):
    name: str
    is_new: bool
    columns: Records
    rows: Rows
    is_constant: bool = False


class Fixed(_Schema, frozen=True):
    name: str
    address: int
    align: int
    external_name: str
    size: int = 0


class Place(_Schema, frozen=True):
    name: str
    home: Literal["struct", "table", "global", "address"]
    index: int
    start: int
    offset: int
    base: str
    align: int


class Slot(_Schema, frozen=True):
    alloca: str
    offset: int
    size: int
    align: int


class Slices(_Schema, frozen=True):
    function: str
    slots: tuple[Slot, ...]
    home: Place
    stride: int


class KernelEdit(_Schema, frozen=True):
    name: str
    size: int
    is_exact: bool
    kernel_id: int | None
    places: tuple[Place, ...]
    structs: Numbers
    records: Records
    dynamic_align: int
    dynamic_names: tuple[tuple[str, int], ...]
    needs_guard: bool
    explicit_uses: Names
    promoted_within: int | None
    barriers: Numbers
    clears: tuple[tuple[Place, int], ...]
    cleared: Names
    routes: Names | None = None
    is_left_to_llc: bool = False
    departs: bool = True
    least_size: int = 0
    calls_functions: bool = True


class Boundary(_Schema, frozen=True):
    closed: Names
    provided: Names
    needed: Names
    is_lifted: bool


_NO_BOUNDARY = Boundary((), (), (), False)


class ModulePlan(_Schema, frozen=True):
    name: str
    digest: str
    machine: Machine
    distribute: bool
    super_align: bool
    structs: tuple[Struct, ...]
    tables: tuple[Table, ...]
    fixed: tuple[Fixed, ...]
    pins: Names
    everywhere: tuple[Place, ...]
    in_functions: tuple[Place, ...]
    kernels: tuple[KernelEdit, ...]
    slices: tuple[Slices, ...]
    untrue: tuple[tuple[Names, Names], ...]
    traps: Names
    left_alone: Names
    unreached: Names
    cleared: tuple[tuple[str, str], ...]
    prepared_digest: str = ""
    unannotated: Names = ()
    dead: Names = ()
    launches: Launches = ()
    late_launches: Launches = ()
    replaced: Names = ()
    boundary: Boundary = _NO_BOUNDARY
    relies_on_wave_size: bool = False


class Plan(_Schema, frozen=True):
    module: ModulePlan
    scope: str
    internal: Names
