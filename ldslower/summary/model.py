"""A module's summary. Names are the module's own; `link` resolves them."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ldslower.decisions import Decision
from ldslower.flow.steps import Trace
from ldslower.promote.model import AllocaSummary
from ldslower.records import Record
from ldslower.target import Machine, Shape

FRAME_SIZE_INTRINSIC = "llvm.amdgcn.groupstaticsize"

StorageKind = Literal["static", "dynamic", "barrier", "constant", "guard"]


def tag_of(parts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode("utf-8", "surrogateescape")).hexdigest()[:10]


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
    shape: Shape
    declared_frame: tuple[int, ...] = ()
    kernel_id: int | None = None
    records: tuple[Record, ...] = ()
    promoted_within: int | None = None
    has_lds_arguments: bool = False
    trace: Trace | None = None
    untraced_because: str = ""
    cleared: tuple[str, ...] = ()
    """The tags of the variables that an earlier lowering made it clear."""


@dataclass(frozen=True)
class FunctionSummary:
    name: str
    linkage: str
    is_definition: bool
    in_comdat: bool = False
    is_shader: bool = False
    is_always_inlined: bool = False
    calls: tuple[str, ...] = ()
    """Directly, or through a pointer whose values are known."""
    mentions: tuple[str, ...] = ()
    columns: tuple[tuple[str, int], ...] = ()
    """The columns of earlier tables that it reads."""
    calls_unknown: bool = False
    has_computed_call: bool = False
    """Of a pointer, an alias or inline assembly. LLVM's own pass takes each for a call of anything."""
    allocas: tuple[AllocaSummary, ...] = ()
    kernel: KernelSummary | None = None
    slice_obstacle: str = ""
    """Why no alloca may move into the frame of a kernel that is, or reaches, this function."""


@dataclass(frozen=True)
class ModuleSummary:
    name: str
    digest: str
    """Of the module's text. Empty where the summary never leaves the process."""
    machine: Machine
    processors: tuple[str, ...]
    """Those that the module or the options name."""
    distribute: bool
    super_align: bool
    """These two are the options with which copies were shared out. `apply` must do that again, alike."""
    is_sanitized: bool = False
    globals: tuple[GlobalSummary, ...] = ()
    functions: tuple[FunctionSummary, ...] = ()
    tables: tuple[TableSummary, ...] = ()
    distributed: tuple[Decision, ...] = ()
    shared_layouts: tuple[tuple[Record, ...], ...] = ()
    prepared_digest: str = ""
    """Of the text after markers were lowered and copies shared out. Positions and alloca names refer to that text."""
