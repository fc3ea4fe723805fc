"""Undoes the changes that llc's figures show to be no gain: first kernel by kernel, then by leaving all to LLVM."""

from collections.abc import Mapping
from dataclasses import replace

from ldslower.driver.attempts import Attempts, Outcome
from ldslower.driver.gains import without_gain
from ldslower.errors import LowerError
from ldslower.layout.link.symbols import Symbol
from ldslower.layout.plan.frame import Restraint
from ldslower.layout.plan.leaving import left_plan, left_whole, why_not_as_compiled, why_not_left
from ldslower.layout.plan.model import KernelPlan
from ldslower.layout.plan.notes import left_note, notes_for, restrained_note, worse_note
from ldslower.settings import Judging
from ldslower.toolchain.assembly import Figures


def restrained(first: Outcome, attempts: Attempts, needs_gain: bool) -> Outcome:
    """Plans again with ever stricter restraints on each kernel that is worse or no better, as long as any remain."""
    tried = [first]
    for _ in range(2 * len(Restraint)):
        last = tried[-1]
        failing = {**(_free_to_undo(last) if needs_gain else {}), **last.worse}
        stricter = {
            symbol: following
            for symbol, kernel in failing.items()
            if (following := _next_restraint(kernel, last.restraint_of(symbol)))
        }
        if not stricter or not (trial := _try(attempts, last, stricter)):
            break
        tried.append(trial)
    # A kernel that is still worse goes back to the attempt in which it did best.
    last = tried[-1]
    best = {symbol: max(tried, key=lambda one: _merit(one, symbol)).restraint_of(symbol) for symbol in last.worse}
    if any(restraint != last.restraint_of(symbol) for symbol, restraint in best.items()):
        settled = _try(attempts, last, best)
        if settled and settled.worse.keys() <= last.worse.keys():
            return settled
    return last


def _free_to_undo(outcome: Outcome) -> dict[Symbol, KernelPlan]:
    """The kernels that gain nothing, and that can give up promotion or sharing at no other kernel's cost."""
    idle = without_gain(outcome)
    if not idle:
        return {}
    # A callee's alloca moves in all the kernels that reach it, or in none.
    wanted = {one for symbol, kernel in outcome.kernels.items() if symbol not in idle for one in _sliced(kernel)}
    return {
        symbol: kernel
        for symbol, kernel in idle.items()
        if wanted.isdisjoint(_sliced(kernel)) and _has_choices(kernel, outcome.edits[symbol].needs_guard)
    }


def _sliced(kernel: KernelPlan) -> set[tuple[str, str]]:
    return {(one.scope, one.function) for one in kernel.placements if one.addressing == "slice"}


def _has_choices(kernel: KernelPlan, has_guard: bool) -> bool:
    """Lifting a guard is worth another run of llc only if the kernel can then have LLVM's very layout."""
    if any(one.addressing == "slice" or one.shares_with for one in kernel.placements):
        return True
    return has_guard and all(one.addressing == "field" for one in kernel.placements)


def _next_restraint(kernel: KernelPlan, present: Restraint) -> Restraint | None:
    if not kernel.departure:
        return None
    if present < Restraint.PROMOTION and kernel.allocas:
        return Restraint.PROMOTION
    if present < Restraint.LAYOUT:
        return Restraint.LAYOUT
    is_limited = kernel.limit < kernel.shape.processor.limit
    return Restraint.GUARD if present < Restraint.GUARD and is_limited and _fits(kernel, kernel.llc_input) else None


def _fits(kernel: KernelPlan, figures: Figures | None) -> bool:
    return figures is not None and figures.lds is not None and figures.lds + kernel.dynamic_size <= kernel.limit


def _try(attempts: Attempts, base: Outcome, restraints: Mapping[Symbol, Restraint]) -> Outcome | None:
    """Plans with these restraints. None if a kernel no longer fits, as happens when only our layout makes it fit."""
    try:
        trial = attempts.make(replace(base.hints, restraints={**base.hints.restraints, **restraints}))
    except LowerError:
        return None
    unguarded = (one for symbol, one in trial.kernels.items() if trial.restraint_of(symbol) >= Restraint.GUARD)
    return trial if all(_fits(kernel, kernel.llc_output) for kernel in unguarded) else None


def _merit(outcome: Outcome, symbol: Symbol) -> tuple[bool, int, int]:
    figures = outcome.kernels[symbol].llc_output or Figures(None, None, None)
    return symbol not in outcome.worse, figures.occupancy or 0, -(figures.scratch or 0)


def concluded(first: Outcome, final: Outcome, attempts: Attempts, judging: Judging) -> Outcome:
    """Leaves the modules to LLVM if that is better and safe. Either way, the notes say what was given up."""
    obstacle, idle = "", without_gain(final)
    if final.worse or (judging.needs_gain and _is_all_for_nothing(final, idle)):
        left = _left_to_llvm(final, attempts, judging)
        if isinstance(left, Outcome):
            return left
        obstacle = left
    notes = []
    for symbol, kernel in final.kernels.items() if final.worse or first.worse else ():
        if symbol in final.worse:
            notes.append(worse_note(kernel.name, kernel.llc_input, kernel.llc_output, obstacle))
        elif symbol in first.worse and final.restraint_of(symbol):
            notes.append(restrained_note(first.kernels[symbol], kernel))
    marked = {
        symbol: replace(one, departure=f"{one.departure}, though llc's figures show no gain")
        for symbol, one in idle.items()
    }
    return final.with_kernels((final.kernels | marked).values()).with_notes(notes)


def _is_all_for_nothing(outcome: Outcome, idle: Mapping[Symbol, KernelPlan]) -> bool:
    """Does some kernel still depart, and none gain?

    A module that may be linked with lowered ones needs its addresses, since llc aborts if only some variables have one.
    """
    departing = {symbol for symbol, kernel in outcome.kernels.items() if kernel.departure}
    return outcome.planned.program.is_whole and bool(departing) and departing <= idle.keys()


def _left_to_llvm(outcome: Outcome, attempts: Attempts, judging: Judging) -> Outcome | str:
    """The outcome with every module left to LLVM, or else the reason why that cannot be done."""
    planned = outcome.planned
    if obstacle := why_not_left(planned, judging):
        return obstacle
    modules = attempts.apply([left_plan(plan) for plan in planned.modules])
    compiled = {name: lowered.compiled for name, lowered in modules.items()}
    if obstacle := why_not_as_compiled(planned, compiled):
        return obstacle
    figures = [found.kernels[kernel.name] for kernel in planned.plan.kernels if (found := compiled[kernel.module])]
    left = left_whole(planned, figures, left_note(list(outcome.worse.values()), len(modules)))
    return Outcome(replace(left, notes=(*notes_for(left.program, left.plan), *left.notes)), modules, outcome.hints)
