"""A whole lowering, from texts to texts: the steps in order, and the Python API."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from ldslower.driver import steps
from ldslower.driver.steps import Input, Lowered
from ldslower.driver.verify import explaining_all
from ldslower.errors import LowerError
from ldslower.ir.assembly import Figures
from ldslower.link.symbols import Symbol
from ldslower.options import Options
from ldslower.plan.edits import ModulePlan
from ldslower.plan.model import Plan
from ldslower.plan.planner import Hints, Planned
from ldslower.summary.model import ModuleSummary

ApplyAll = Callable[[Sequence[ModulePlan], Options], Sequence[Lowered]]


@dataclass(frozen=True)
class Result:
    """The lowered module, the plan that it follows, and what the command would print as notes."""

    text: str
    plan: Plan
    notes: tuple[str, ...]


@dataclass(frozen=True)
class ProgramResult:
    """As `Result`, with each lowered module under the name that it was given."""

    texts: Mapping[str, str]
    plan: Plan
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Outcome:
    """A plan, and each module after it was applied."""

    planned: Planned
    modules: Mapping[str, Lowered]

    @property
    def figures(self) -> list[Figures | None]:
        """What llc reported for each kernel of the plan, if it was asked."""
        compiled = [self.modules[kernel.module].compiled for kernel in self.planned.plan.kernels]
        return [
            found.kernels.get(kernel.name) if found else None
            for kernel, found in zip(self.planned.plan.kernels, compiled, strict=True)
        ]


def lower(text: str, options: Options | None = None) -> Result:
    """Lays out the LDS of one module of IR text. Raises `LowerError` for bad input."""
    result = lower_modules({"module": text}, options)
    return Result(result.texts["module"], result.plan, result.notes)


def lower_modules(texts: Mapping[str, str], options: Options | None = None) -> ProgramResult:
    """Lays out the LDS of modules that will be linked together, given by their file names."""
    outcome = run_in_process(texts, options or Options())
    lowered = {name: outcome.modules[name].text for name in texts}
    return ProgramResult(lowered, outcome.planned.plan, outcome.planned.notes)


@contextmanager
def naming(name: str, is_needed: bool = True) -> Iterator[None]:
    """Puts a file's name before the errors that are about it."""
    try:
        yield
    except LowerError as error:
        if not is_needed:
            raise
        raise LowerError(f"{name}: {error}") from error


def run_in_process(texts: Mapping[str, str], options: Options) -> Outcome:
    inputs = {name: Input(name, text, options) for name, text in texts.items()}
    summaries = []
    for name, found in inputs.items():
        with naming(name, len(inputs) > 1):
            summaries.append(found.summarize())

    def apply_all(plans: Sequence[ModulePlan], options: Options) -> list[Lowered]:
        lowered = []
        for plan in plans:
            with naming(plan.name, len(inputs) > 1):
                lowered.append(inputs[plan.name].apply(plan, options))
        return lowered

    with explaining_all({name if len(texts) > 1 else "": text for name, text in texts.items()}, options):
        return run(summaries, options, apply_all)


def run(summaries: Sequence[ModuleSummary], options: Options, apply_all: ApplyAll) -> Outcome:
    def attempt(occupancies: Mapping[Symbol, int], unless_as: Outcome | None = None) -> Outcome:
        planned = steps.plan(summaries, options, Hints(occupancies=occupancies))
        if unless_as and planned.modules == unless_as.planned.modules:
            return replace(unless_as, planned=planned)
        lowered = apply_all(planned.modules, replace(options, verify="llc") if options.tune else options)
        return Outcome(planned, {plan.name: one for plan, one in zip(planned.modules, lowered, strict=True)})

    outcome = attempt({})
    if options.tune:
        outcome = _tune(outcome, attempt)
    if any(summary.is_lowered for summary in summaries):
        steps.audit_second_run({name: one.text for name, one in outcome.modules.items()}, summaries[0].machine)
    check_occupancy(outcome.planned.plan, outcome.figures, options.min_occupancy)
    return outcome


def _tune(base: Outcome, attempt: Callable[[Mapping[Symbol, int], Outcome], Outcome]) -> Outcome:
    """Gives kernels the budget that their real occupancy allows, and takes it back from those that gain nothing."""
    symbols = [kernel.symbol for kernel in base.planned.program.kernels]
    before = dict(zip(symbols, base.figures, strict=True))
    occupancies = {
        symbol: found.occupancy for symbol, found in before.items() if found and found.scratch and found.occupancy
    }
    while occupancies:
        trial, failed, is_worse = attempt(occupancies, base), set(), False
        for symbol, old_plan, new_plan, new in zip(
            symbols, base.planned.plan.kernels, trial.planned.plan.kernels, trial.figures, strict=True
        ):
            old = before[symbol]
            if old is None or new is None:
                continue
            lost = (new.occupancy or 0) < (old.occupancy or 0) or (new.scratch or 0) > (old.scratch or 0)
            is_worse |= lost
            if symbol in occupancies and (lost or (new_plan.size != old_plan.size and new.scratch == old.scratch)):
                failed.add(symbol)
        if not failed:
            return base if is_worse else trial
        occupancies = {symbol: waves for symbol, waves in occupancies.items() if symbol not in failed}
    return base


def check_occupancy(plan: Plan, figures: Sequence[Figures | None], least: int | None) -> None:
    lines = []
    for kernel, found in zip(plan.kernels, figures, strict=True) if least else ():
        reached = min(kernel.occupancy, found.occupancy or kernel.occupancy) if found else kernel.occupancy
        if reached < (least or 0):
            cause = (
                "its registers" if reached < kernel.occupancy else f"{kernel.size + kernel.dynamic_size} bytes of LDS"
            )
            lines.append(f"  @{kernel.name} has {reached}, with {cause}")
    if lines:
        raise LowerError("\n".join([f"these kernels fall below an occupancy of {least}:", *lines]))
