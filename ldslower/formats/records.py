"""The metadata in which a lowered module describes its own frames and tables. See docs/formats.md."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, cast, get_args

from ldslower.amdgpu import intrinsics
from ldslower.errors import LowerError
from ldslower.ir.editor import Editor
from ldslower.ir.metadata import Node
from ldslower.ir.module import Module

FORMAT_VERSION = 3
VERSION = "ldslower.version"
FRAME = "ldslower.frame"
TABLE = "ldslower.table"
SHARED = "ldslower.shared"
"""The members of the struct that several modules declare. A link merges the declarations, but keeps every such list."""
KERNEL_ID = intrinsics.KERNEL_ID
"""The metadata that holds a kernel's id has the name of the intrinsic that reads it."""
GUARD = "ldslower.no_promotion"
"""The external zero-size global whose mention keeps llc from promoting a kernel's allocas. It is not dynamic LDS."""
BUDGET_ATTRIBUTE = "ldslower-budget"
"""The budget with which a kernel's allocas were promoted. A later run tries again only with a larger one."""
COPY_ATTRIBUTE = "ldslower-copy"
"""Marks the copy of a function that takes promoted allocas. Its own allocas were decided with the original's."""
ZEROED = "ldslower.zeroed"
"""Stands for the zero initializer that a variable has lost. It holds the variable's tag."""
CLEARED_ATTRIBUTE = "ldslower-cleared"
"""The tags of the variables that a kernel clears. Any other kernel that comes to reach one must clear it too."""
REMOVED_ZEROED = "ldslower.removed_zeroed"
"""The tags of external variables that were removed with their zero initializers. Other modules may declare them."""
RECORDED_AS = "ldslower.recorded_as"
"""On an internal variable that kernels have copies of, but that other functions still name: its scope and name."""
DYNAMIC = "ldslower.dynamic"
"""The external names that were taken for dynamic LDS, and replaced."""
LAUNCH = "ldslower.launch"
"""The shape of the work-group that a kernel's slices, clears or shared-out copies were written for."""
FIXED_SIZE_ATTRIBUTE = "ldslower-fixed-size"
"""Marks a kernel whose code has the frame's size as the address of dynamic LDS, so that the frame cannot grow."""
ROUTES_ATTRIBUTE = "ldslower-routes"
"""On a kernel in which variables or callees' allocas share bytes: tags of the exported functions that lead to them."""
LEFT_TO_LLC_ATTRIBUTE = "ldslower-left-to-llc"
"""Marks a kernel whose allocas llc may promote as it would have alone. A later run leaves them too."""
ASSUMES_ATTRIBUTE = "ldslower-assumes"
"""On a function that has addresses as numbers instead of a table: a tag for each, which its kernels must match."""
DEAD_ATTRIBUTE = "ldslower-dead"
"""Marks a function that no kernel reached, and that now runs into a trap."""
REFUSES_CALLS_ATTRIBUTE = "dontcall-error"
"""LLVM's own attribute, with which llc reports each call of a function as an error."""
LEFT_TO_LLVM = "ldslower.left_to_llvm"
"""Marks a module that ldslower chose not to lower, so that `check` does not look for its addresses."""
BODY_SUFFIX = ".lowered"
"""Follows the name of an exported function whose own name has gone to a wrapper."""
WAITED_FOR = "ldslower.waited"
"""Marks a direct-to-LDS load whose waits are stated in the IR."""
LOWER_TOGETHER = "give all modules of the link to one ldslower command"
"""Ends a wrapper's message and a marker's name. It is part of the format, since a later run knows a wrapper by it."""
MARKER_PREFIX = "ldslower: "
"""Starts the name of each symbol that keeps modules which were lowered apart from being linked."""

RecordKind = Literal["variable", "shared", "slice", "dynamic", "stride"]


@dataclass(frozen=True, order=True)
class Record:
    """One member of a kernel's structs (`!ldslower.frame`), or one column of a table (`!ldslower.table`).

    A kernel that reads a column holds the member of the same name and scope.

    variable  `size` bytes at `address`. A cell holds that address.
    shared    In frames only: a variable whose bytes are also another's.
    slice     Promoted allocas: work-item i has `size` bytes at `address + i * stride`. Slices interleave, and those
              never live together overlap. A cell holds `address`.
    stride    In tables only: the column after a slice's. A cell holds `stride`.
    dynamic   In tables only: a cell holds the kernel's frame size, where dynamic LDS starts.
    """

    name: str
    scope: str
    """Empty for an externally visible variable; otherwise a tag of the module that it came from."""
    kind: RecordKind
    address: int
    size: int
    align: int
    stride: int = 0


def assumption(record: Record | None, value: int) -> str:
    """The tag which says that a variable or a slice lies at `value`. Without a record, that dynamic LDS does."""
    return tag_of([record.scope, record.name, str(value)] if record and record.kind != "dynamic" else [str(value)])


def is_wrapper(attributes: Mapping[str, str]) -> bool:
    return attributes.get(REFUSES_CALLS_ATTRIBUTE, "").endswith(LOWER_TOGETHER)


def is_marker(name: str) -> bool:
    return name.startswith(f'"{MARKER_PREFIX}')


def tag_of(parts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode("utf-8", "surrogateescape")).hexdigest()[:10]


def version_of(module: Module) -> int:
    """The newest format that any part of the module was lowered to; 0 if none was."""
    nodes = (node for node in module.metadata.named(VERSION) if isinstance(node, Node))
    return max((version for node in nodes for version in module.metadata.integers(node)), default=0)


def check_version(module: Module) -> None:
    if (version := version_of(module)) > FORMAT_VERSION:
        raise LowerError(f"the module was lowered by a newer ldslower (format {version}); upgrade to read it")


def read_records(module: Module, listing: Node | None) -> tuple[Record, ...]:
    records = []
    for node in module.metadata.fields(listing) if listing else []:
        match module.metadata.fields(node) if isinstance(node, Node) else []:
            case [str(name), str(scope), str(kind), int(address), int(size), int(align), int(stride)] if (
                kind in get_args(RecordKind) and min(address, size, stride) >= 0 and align > 0
            ):
                records.append(Record(name, scope, cast(RecordKind, kind), address, size, align, stride))
            case _:
                raise LowerError("the module's !ldslower metadata is damaged")
    return tuple(records)


def shared_layouts(module: Module) -> tuple[tuple[Record, ...], ...]:
    """More than one, in all of a program's modules, means that unrelated structs have become one."""
    listings = (node for node in module.metadata.named(SHARED) if isinstance(node, Node))
    return tuple(dict.fromkeys(read_records(module, node) for node in listings))


def listed_under(module: Module, key: str) -> tuple[str, ...]:
    listings = (module.metadata.fields(node) for node in module.metadata.named(key) if isinstance(node, Node))
    return tuple(dict.fromkeys(name for names in listings for name in names if isinstance(name, str)))


def write_records(editor: Editor, records: tuple[Record, ...]) -> Node:
    return editor.node(
        *(editor.node(one.name, one.scope, one.kind, one.address, one.size, one.align, one.stride) for one in records)
    )
