"""Keeps later passes from duplicating the input's own barriers, where variables share bytes because of them.

A barrier that the input did not need could be duplicated without harm, but no longer. See `Builder.ballast`.
"""

from ldslower.amdgpu.intrinsics import intrinsic_named
from ldslower.analysis.module import Analyses
from ldslower.analysis.synchronisation import Synchronisation
from ldslower.callgraph.local import visible_function
from ldslower.ir.entities import Function
from ldslower.ir.instructions import Instruction
from ldslower.plan.edits import ModulePlan


def barriers_relied_on(analyses: Analyses, plan: ModulePlan) -> dict[Function, list[Instruction]]:
    """With the calls that lead to one. A kernel that calls no function has no call that could be split."""
    module, synchronisation = analyses.module, Synchronisation(analyses)
    sharing = (edit for edit in plan.kernels if any(plan.structs[index].overlapping() for index in edit.structs))
    pending = list(filter(_calls_functions, (module.functions[edit.name] for edit in sharing)))
    found: dict[Function, list[Instruction]] = {}
    for function in pending:
        if function not in found:
            effects = synchronisation.effects(function)
            barriers = {one.index: one for one, effect in effects.items() if synchronisation.has_barrier(effect)}
            found[function] = [one for index, one in barriers.items() if not _follows(barriers.get(index - 1), one)]
            pending += filter(None, (visible_function(module, one.callee) for one in barriers.values()))
    return found


def _calls_functions(kernel: Function) -> bool:
    return kernel.may_call_indirectly or not all(map(intrinsic_named, kernel.called_names))


def _follows(previous: Instruction | None, barrier: Instruction) -> bool:
    """The two halves of a split barrier must stay side by side."""
    return previous is not None and previous.block == barrier.block and bool(intrinsic_named(previous.callee))
