"""`--relayout`: lowers the modules again with remapped variables, until `relayout/trials.py` accepts a result.

Importing this imports NumPy.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace

from ldslower.decisions import because
from ldslower.driver.attempts import Outcome
from ldslower.driver.steps import Input
from ldslower.errors import LowerError
from ldslower.options import Options
from ldslower.relayout.trials import Trials

Run = Callable[[Mapping[str, Input], Options], Outcome]


def with_relayout(inputs: Mapping[str, Input], plain: Outcome, options: Options, run: Run) -> Outcome:
    """`plain` is what `run` gives for the inputs as they are."""
    trials = Trials(plain.planned.program, {name: one.analyses for name, one in inputs.items()}, options)
    measuring = replace(options, verify="llc", min_occupancy=None)
    outcome = plain
    try:
        if options.verify != "llc" and trials.propose(plain.planned.plan):
            plain = run(inputs, measuring)
        # Each trial that fails rules out a remap, so this ends.
        while relaid := trials.propose(plain.planned.plan):
            trial = run(
                {**inputs, **{name: inputs[name].with_prepared(one) for name, one in relaid.items()}}, measuring
            )
            if trials.judge(plain.planned.plan, trial.planned.plan):
                outcome = replace(trial, relaid=relaid)
                break
    except LowerError as error:
        cause = str(error).splitlines()[0]
        outcome = outcome.with_notes([f"--relayout changes nothing, because its trial fails: {cause}"])
        trials.give_up(because("its trial fails: {}", cause))
    return outcome.with_kernels(map(trials.explained, outcome.planned.plan.kernels))
