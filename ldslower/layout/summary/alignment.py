"""The alignment that a variable needs, which may be more than it states.

The optimiser takes a definition without `align` to have its preferred alignment. And LLVM's own pass super-aligns every
variable, so code that casts a char array to a wider type works with llc alone. A variable therefore gets less than LLVM
would give it only if all its accesses are in sight, and none of them claims more.
"""

from collections import defaultdict
from collections.abc import Iterable

from ldslower.amdgpu import intrinsics
from ldslower.analysis.module import Analyses
from ldslower.analysis.pointers import Pointers, Use
from ldslower.ir.entities import LOCAL_LINKAGES, Function, Variable
from ldslower.ir.instructions import CALLS
from ldslower.ir.operations import claimed_alignment
from ldslower.pack.packer import MOST_SUPER_ALIGN, Item

_BYTEWISE = frozenset({*intrinsics.MEMCPY, *intrinsics.MEMMOVE, *intrinsics.MEMSET})
"""The intrinsics that need no more alignment than their arguments state."""


def needed_alignments(analyses: Analyses, super_align: bool) -> dict[str, int]:
    """Of the LDS variables that have no address yet, by name.

    Two kinds get what they state here, and more later. The link super-aligns an exported variable, once it knows that
    no module pins it. The planner keeps the alignment of the frame's end, where dynamic LDS lies.
    """
    module = analyses.module
    movable = list(filter(_is_movable, module.variables.values()))
    in_globals = {
        found.name for one in module.variables.values() if not one.is_only_metadata for found in one.references
    }
    packs_freely = super_align and not any(one.is_lds and one.address is not None for one in module.variables.values())
    needed, most = {}, {}
    for variable in movable:
        name, size = variable.name, variable.tail.type.size
        raised = Item(size, variable.assumed_align).super_aligned().align if size else variable.assumed_align
        # Following pointers is slow. It gains nothing if the size is a multiple of the raised alignment, since the
        # variable then leaves no padding.
        is_free_of_cost = packs_freely and size % raised == 0
        if variable.linkage not in LOCAL_LINKAGES:
            needed[name] = variable.assumed_align
        elif is_free_of_cost or name in in_globals:
            needed[name] = raised
        else:
            needed[name], most[name] = variable.assumed_align, raised
    users: dict[str, dict[Function, None]] = defaultdict(dict)
    for function in module.functions.values() if most else ():
        for found in function.references:
            if found.name in most and most[found.name] > needed[found.name]:
                users[found.name][function] = None
    for name, functions in users.items():
        needed[name] = max(needed[name], min(_most_claimed(analyses.pointers, name, functions), most[name]))
    return needed


def _is_movable(variable: Variable) -> bool:
    if not variable.is_lds or variable.is_constant or variable.address is not None:
        return False
    return variable.tail.type.sized and not variable.tail.type.is_named_barrier


def _most_claimed(pointers: Pointers, name: str, users: Iterable[Function]) -> int:
    webs = []
    for function in users:
        if not function.is_definition:
            return MOST_SUPER_ALIGN
        webs.append(pointers.of_global(function, name))
        if any(use.role == "return" for use in webs[-1].uses):
            return MOST_SUPER_ALIGN
    return max((_claimed_by(pointers, use) for use in pointers.through_callees(webs)), default=1)


def _claimed_by(pointers: Pointers, use: Use) -> int:
    """The alignment that a use relies on. An escape, or any use that we do not know, counts as the widest access."""
    instruction = use.instruction
    if use.role == "escape":
        return MOST_SUPER_ALIGN
    if instruction.opcode not in CALLS:
        return instruction.access_align if use.value is instruction.pointer else 1
    stated = claimed_alignment(use.value) or 1
    if use.role == "argument":
        parameter = pointers.module.functions[instruction.callee or ""].parameters[use.position]
        return max(stated, claimed_alignment(parameter) or 1)
    is_bytewise = use.role in ("marker", "note") or intrinsics.stem_of(instruction.callee) in _BYTEWISE
    return stated if is_bytewise else MOST_SUPER_ALIGN
