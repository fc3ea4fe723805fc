"""Finds the input's barriers that later passes must not duplicate. `Builder.ballast` says how they are protected.

They are those of the kernels whose layout departs from LLVM's. There, variables may share bytes because of a barrier
that the input did not need. And any change of ours can bring a barrier within reach of call-site splitting, by making
the code before a call cheaper or by keeping a call from being inlined.
"""

from ldslower.analysis.barriers import whole_barrier_at
from ldslower.analysis.module import Analyses
from ldslower.analysis.synchronisation import Synchronisation, uses_convergence_tokens
from ldslower.formats.plans import ModulePlan
from ldslower.ir.body import Body
from ldslower.ir.builder import BALLAST
from ldslower.ir.entities import Function
from ldslower.ir.instructions import Instruction


def barriers_at_risk(analyses: Analyses, plan: ModulePlan) -> dict[Function, list[Instruction]]:
    """The barriers to protect, and the calls that lead to one. A kernel without calls has none that could be split."""
    module, synchronisation = analyses.module, Synchronisation(analyses)
    pending = [module.functions[edit.name] for edit in plan.kernels if edit.departs and edit.calls_functions]
    found: dict[Function, list[Instruction]] = {}
    for function in pending:
        if function not in found:
            barriers = synchronisation.calls_with_barriers(function)
            found[function] = [one for one in barriers if _needs_ballast(analyses.bodies[function], one)]
            pending += (effect.callee for effect in barriers.values() if effect.callee)
    return found


def _needs_ballast(body: Body, barrier: Instruction) -> bool:
    # The two halves of a split barrier must stay side by side.
    if (whole := whole_barrier_at(body, barrier.index)) and whole[0] is not barrier:
        return False
    # In a function that uses convergence tokens, a call without one is not convergent, so it cannot be a barrier.
    if uses_convergence_tokens(body.function) and barrier.convergence_token is None:
        return False
    start = barrier.index
    while start and body.instructions[start - 1].opcode == "fence":
        start -= 1
    return tuple(map(body.calls.get, body.instructions[max(start - len(BALLAST), 0) : start])) != BALLAST
