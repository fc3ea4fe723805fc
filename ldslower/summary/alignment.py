"""The alignment that a variable needs, which may be more than it states.

The optimiser takes a definition without `align` to have its preferred alignment. And LLVM's own pass super-aligns every
variable, so code that casts a char array to a wider type works with llc alone.
"""

from ldslower.analysis.module import Analyses
from ldslower.analysis.pointers import Use
from ldslower.callgraph.local import MOST_CALL_DEPTH, visible_function
from ldslower.ir.entities import Function, Variable
from ldslower.ir.module import Module
from ldslower.ir.operations import claimed_alignment
from ldslower.ir.search import may_cast_lds_pointers, most_argument_align, most_stated_align
from ldslower.pack.packer import MOST_SUPER_ALIGN, Item

_SHORT_FUNCTION = 4096
"""In characters. In a longer one, finding every access costs more than reading those to LDS."""


def _is_movable(variable: Variable) -> bool:
    if not variable.is_lds or variable.is_constant or variable.address is not None:
        return False
    return variable.tail.type.sized and not variable.tail.type.is_named_barrier


class _Ceilings:
    """The most alignment that any access in a function or its callees can claim. Most often that settles the matter."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._known: dict[Function, int] = {}

    def of(self, function: Function, depth: int = 0) -> int:
        if depth > MOST_CALL_DEPTH:
            return MOST_SUPER_ALIGN
        if function not in self._known:
            # This stands for recursive calls.
            self._known[function] = MOST_SUPER_ALIGN
            callees = filter(None, (visible_function(self._module, name) for name in function.called_names))
            own = max(most_stated_align(function) or MOST_SUPER_ALIGN, most_argument_align(function))
            self._known[function] = max([own, *(self.of(callee, depth + 1) for callee in callees)])
        return self._known[function]


def _claimed_by(use: Use) -> int:
    """A copy or a fill makes its claim on the argument."""
    if use.value is use.instruction.pointer:
        return use.instruction.access_align
    return claimed_alignment(use.value) or 1


def needed_alignments(analyses: Analyses) -> dict[str, int]:
    """Of the LDS variables that have no address yet, by name."""
    module = analyses.module
    movable = list(filter(_is_movable, module.variables.values()))
    needed = {one.name: one.assumed_align for one in movable}
    most = {one.name: Item(one.tail.type.size or MOST_SUPER_ALIGN, 1).super_aligned().align for one in movable}

    ceilings = _Ceilings(module)

    def may_claim_more(function: Function, align: int) -> bool:
        """Following pointers is costly, and seldom needed. Both quick tests are certain when they say no."""
        has_callees = any(visible_function(module, name) for name in function.called_names)
        if has_callees or function.end - function.start < _SHORT_FUNCTION or may_cast_lds_pointers(function):
            return ceilings.of(function) > align
        return most_argument_align(function) > align or analyses.offsets.may_claim_more(function, align)

    for function in (one for one in module.functions.values() if one.is_definition):
        mentioned = dict.fromkeys(found.name for found in function.references if found.name in needed)
        names = [name for name in mentioned if most[name] > needed[name]]
        exceeded = {align for align in {needed[name] for name in names} if may_claim_more(function, align)}
        for name in (name for name in names if needed[name] in exceeded):
            uses = analyses.pointers.through_callees([analyses.pointers.of_global(function, name)])
            needed[name] = max([needed[name], *(min(_claimed_by(use), most[name]) for use in uses)])
    return needed
