"""The alignment that a variable needs, which may be more than it states.

The optimiser takes a definition without `align` to have its preferred alignment. And LLVM's own pass super-aligns every
variable, so code that casts a char array to a wider type works with llc alone.
"""

from ldslower.analysis.module import Analyses
from ldslower.analysis.offsets import Offset
from ldslower.callgraph.local import visible_function
from ldslower.ir.entities import Function, Variable
from ldslower.pack.packer import MOST_SUPER_ALIGN, Item


def _is_movable(variable: Variable) -> bool:
    if not variable.is_lds or variable.is_constant or variable.address is not None:
        return False
    return variable.tail.type.sized and not variable.tail.type.is_named_barrier


def needed_alignments(analyses: Analyses) -> dict[str, int]:
    """Of the LDS variables that have no address yet, by name."""
    module = analyses.module
    movable = list(filter(_is_movable, module.variables.values()))
    needed = {one.name: one.assumed_align for one in movable}
    most = {one.name: Item(one.tail.type.size or MOST_SUPER_ALIGN, 1).super_aligned().align for one in movable}

    def may_raise(offset: Offset, claimed: int) -> bool:
        return not claimed or claimed > needed[offset.variable]

    def claims(function: Function, names: list[str]) -> list[tuple[str, int]]:
        # A pointer can leave only a function that calls another. The others are read the quick way.
        if any(visible_function(module, name) for name in function.called_names):
            return [
                (name, use.instruction.access_align)
                for name in names
                for use in analyses.pointers.through_callees([analyses.pointers.of_global(function, name)])
                if use.value is use.instruction.pointer
            ]
        return [
            (one.offset.variable, one.claimed_align) for one in analyses.offsets.accesses(function, names, may_raise)
        ]

    for function in module.functions.values():
        mentioned = dict.fromkeys(found.name for found in function.references if found.name in needed)
        names = [name for name in mentioned if most[name] > needed[name]]
        for name, claimed in claims(function, names) if names and function.is_definition else ():
            needed[name] = max(needed[name], min(claimed, most[name]))
    return needed
