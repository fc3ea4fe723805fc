"""`--relayout`: lowers the modules again with remapped variables, and keeps the remaps that cost no kernel anything.

Each trial is compared with the outcome without remaps, which is itself no worse than llc alone. So a remap can take
neither occupancy, nor reuse, nor promotion from a kernel. Importing this imports NumPy.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace

from ldslower.analysis.module import Analyses
from ldslower.decisions import because, kernel_named
from ldslower.driver.attempts import Outcome
from ldslower.driver.steps import Input
from ldslower.errors import LowerError
from ldslower.ir.entities import LOCAL_LINKAGES
from ldslower.layout.link.program import Program
from ldslower.layout.link.symbols import Unit
from ldslower.layout.plan.model import KernelPlan
from ldslower.layout.plan.notes import losses
from ldslower.options import Options
from ldslower.relayout.choice import Choice, Growth
from ldslower.toolchain.assembly import Figures

Run = Callable[[Mapping[str, Input], Options], Outcome]

_MOST_GROWTH = 0.25
"""The share by which a kernel's machine code may grow. More shows that llc no longer merges accesses, or the like."""
_FREE_CODE_BYTES = 256
"""Any kernel may grow by so much, beside the instructions that the search expects to add."""
_DEPARTURE = "its variables are padded or swizzled"


def with_relayout(inputs: Mapping[str, Input], plain: Outcome, options: Options, run: Run) -> Outcome:
    """`plain` is what `run` gives for the inputs as they are."""
    program = plain.planned.program
    units = [unit for unit in program.units if not unit.summary.is_lowered and not unit.summary.is_sanitized]
    choices = {unit.name: _choice(inputs[unit.name].analyses, unit, program, options) for unit in units}
    measuring = replace(options, verify="llc", min_occupancy=None)
    outcome = plain
    try:
        if options.verify != "llc" and _choose(choices, plain):
            plain = run(inputs, measuring)
        outcome = _best(inputs, choices, plain, lambda relaid: run(relaid, measuring)) or outcome
    except LowerError as error:
        cause = str(error).splitlines()[0]
        outcome = outcome.with_notes([f"--relayout changes nothing, because its trial fails: {cause}"])
        for choice in choices.values():
            choice.give_up(because("its trial fails: {}", cause))
    kernels = tuple(_explained(one, choices.get(one.module)) for one in outcome.planned.plan.kernels)
    return replace(outcome, planned=replace(outcome.planned, plan=replace(outcome.planned.plan, kernels=kernels)))


def _choice(analyses: Analyses, unit: Unit, program: Program, options: Options) -> Choice:
    others = (one for other in program.units if other is not unit for one in other.summary.globals)
    shared = {one.name for one in others if one.linkage not in LOCAL_LINKAGES}
    unshared = {one.name for one in unit.summary.globals} - shared if options.whole_program else set()
    users = (
        (variable.name, kernel.name, kernel.unit is unit)
        for kernel in program.kernels
        for variable in kernel.variables
        if unit in variable.units
    )
    return Choice(analyses, unit.summary.machine, options, unshared, users)


def _explained(kernel: KernelPlan, choice: Choice | None) -> KernelPlan:
    if choice is None or (relayout := choice.explained(kernel.name)) is None:
        return kernel
    departure = _DEPARTURE if choice.remaps_of(kernel.name) else ""
    return replace(kernel, relayout=relayout, departure=kernel.departure or departure)


def _choose(choices: Mapping[str, Choice], plain: Outcome) -> bool:
    """Has each module choose within its kernels' budgets. Is any remap left to try?"""
    kernels = plain.planned.plan.kernels
    for name, choice in choices.items():
        choice.choose({one.name: max(one.budget - one.size, 0) for one in kernels if one.module == name})
    return any(choice.chosen for choice in choices.values())


def _best(
    inputs: Mapping[str, Input],
    choices: Mapping[str, Choice],
    plain: Outcome,
    run: Callable[[Mapping[str, Input]], Outcome],
) -> Outcome | None:
    """The first trial that costs no kernel anything. Each one that fails rules out a candidate, so the trials end."""
    while _choose(choices, plain):
        relaid = {name: choice.relaid for name, choice in choices.items() if choice.chosen}
        trial = run({**inputs, **{name: inputs[name].with_prepared(one) for name, one in relaid.items()}})
        pairs = list(zip(plain.planned.plan.kernels, trial.planned.plan.kernels, strict=True))
        added = [choices[old.module].growth(old.name) if old.module in choices else None for old, _ in pairs]
        failed = [
            (old, growth, loss)
            for (old, new), growth in zip(pairs, added, strict=True)
            if (loss := _loss(old, new, growth))
        ]
        if not failed:
            return replace(trial, relaid=relaid)
        direct = [(kernel, loss) for kernel, growth, loss in failed if growth is not None]
        for kernel, loss in direct:
            choices[kernel.module].reject(kernel.name, because("with a remap, {} {}", kernel_named(kernel.name), loss))
        # A variable that grows can move the fixed addresses of kernels that do not use it.
        for choice in () if direct else choices.values():
            choice.reject(None, because("with the remaps, {} {}", kernel_named(failed[0][0].name), failed[0][2]))
    return None


def _loss(old: KernelPlan, new: KernelPlan, added: Growth | None) -> str:
    """What a trial costs a kernel, in words; empty if nothing. `added` is None if it has no remap."""
    before, after = old.llc_output, new.llc_output
    if before and after and after.is_worse_than(before):
        return f"has {losses(before, after)}"
    if added is not None and not (_is_known(before) and _is_known(after)):
        return "has no figures from llc by which to judge it"
    if added is not None and before and after and before.code_size and after.code_size:
        growth = after.code_size - before.code_size
        if growth > max(_MOST_GROWTH * before.code_size, _FREE_CODE_BYTES + added.code):
            return f"has {after.code_size} bytes of code instead of {before.code_size}"
    if new.size > max(old.budget, old.size) or new.occupancy < old.occupancy:
        return f"needs {new.size} bytes, and its budget is {old.budget}"
    if _count(new, "slice") < _count(old, "slice"):
        return "promotes fewer allocas"
    if _shares(old) and new.size > old.size + (added.lds if added else 0) and _shares(new) < _shares(old):
        return "reuses fewer bytes"
    if len(new.inserted_barriers) > len(old.inserted_barriers):
        return "needs more barriers"
    return "needs more table lookups" if _count(new, "table") > _count(old, "table") else ""


def _is_known(figures: Figures | None) -> bool:
    return figures is not None and figures.occupancy is not None and figures.scratch is not None


def _count(kernel: KernelPlan, addressing: str) -> int:
    return sum(placement.addressing == addressing for placement in kernel.placements)


def _shares(kernel: KernelPlan) -> int:
    return sum(len(placement.shares_with) for placement in kernel.placements)
