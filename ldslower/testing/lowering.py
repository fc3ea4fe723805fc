"""The test of a fixture without `RUN` lines: it is lowered, audited and held to its baseline.

A module of Triton's is not compiled. Its figures are those of the files that Triton wrote beside it.
"""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from ldslower.amdgpu.patterns import setting_for
from ldslower.driver import pipeline
from ldslower.driver.checking import audit
from ldslower.driver.steps import Input
from ldslower.errors import LowerError, naming
from ldslower.formats import baselines, triton
from ldslower.formats.lint import Examined
from ldslower.ir.names import plain
from ldslower.layout.plan.model import KernelPlan, Placement
from ldslower.lint import verdicts
from ldslower.lint.diagnosing import lint_text
from ldslower.lint.findings import Diagnosis
from ldslower.lint.rules import NAMES
from ldslower.lint.selection import Selection
from ldslower.options import Options
from ldslower.report.banks import cycles_of
from ldslower.testing import comparison
from ldslower.testing.choices import Choices, choices_for
from ldslower.testing.fixture import Fixture
from ldslower.testing.linting import failure_of
from ldslower.toolchain import storage
from ldslower.toolchain.assembly import Figures

_UPDATE = "`pytest --ldslower-update`"


def run(
    fixture: Fixture,
    arguments: Sequence[str],
    is_update: bool,
    lint: str = "none",
    on_linted: Callable[[Diagnosis], None] = lambda diagnosis: None,
) -> str:
    """Returns a line for pytest's summary, or nothing. A failure is a `LowerError`.

    `arguments` are the project's options, and `lint` is the value of `ldslower_lint`.
    """
    choices, name = choices_for(fixture, arguments), fixture.path.name
    with naming(name):
        entry = triton.entry_of(str(fixture.path))
        # The output is linked with nothing, so a missing callee can do no harm.
        options = replace(entry.options_as_compiled(choices.options) if entry else choices.options, no_lds_in="*")
        text = storage.read_module(str(fixture.path), options.llc)
        outcome = pipeline.run_in_process({name: text}, options)
        if faults := audit(outcome.modules[name].text, options):
            raise LowerError("\n".join(["the lowered module fails `ldslower check`:", *map(str, faults)]))
        examined = _lint(text, name, choices, entry, lint, on_linted)
        plans = outcome.planned.plan.kernels
        figures = [entry.figures().get(plan.name) for plan in plans] if entry else outcome.figures
        prepared = outcome.relaid.get(name) or Input(name, text, options).analyses
        cycles = cycles_of(prepared, outcome.planned.modules[0].machine, options)
    kernels = {
        plain(plan.name): _kernel(plan, found, cycles.get(plan.name, 0), options)
        for plan, found in zip(plans, figures, strict=True)
    }
    kernels |= {key: msgspec.structs.replace(kernels[key], races=one.races) for key, one in examined.items()}
    path = fixture.path.with_name(name + baselines.SUFFIX)
    return _update(path, kernels) if is_update else _compare(path, kernels)


def _lint(
    text: str,
    name: str,
    choices: Choices,
    entry: triton.Entry | None,
    level: str,
    on_linted: Callable[[Diagnosis], None],
) -> dict[str, Examined]:
    """By the kernel's name. Its verdict goes into the baseline even if no finding is to fail the test."""
    is_asked = level != "none" or choices.requires_proof
    ignored = (*choices.ignore, *(rule for rule in NAMES if level == "none" and rule not in verdicts.RULES))
    diagnosis = lint_text(text, name, choices.options, Selection.of(choices.select, ignored), entry)
    diagnosis = verdicts.with_proofs_required(diagnosis) if choices.requires_proof else diagnosis
    if is_asked:
        on_linted(diagnosis)
        if failure := failure_of(diagnosis, level == "all", "the module"):
            raise LowerError(failure)
    return {kernel.kernel: kernel for kernel in diagnosis.kernels}


def _kernel(plan: KernelPlan, figures: Figures | None, cycles: int, options: Options) -> baselines.Kernel:
    """llc's occupancy ignores dynamic LDS and the plan's ignores registers, so the lower of the two is recorded."""
    lds, scratch, occupancy = (figures.lds, figures.scratch, figures.occupancy) if figures else (None, None, None)
    return baselines.Kernel(
        processor=plan.shape.processor_name,
        lds=plan.size if lds is None else lds,
        scratch=scratch,
        occupancy=min(plan.occupancy, occupancy or plan.occupancy),
        variables={_label(one): _variable(one, plan) for one in sorted(plan.placements, key=_label)},
        dynamic_lds=setting_for(plan.name, options.dynamic_sizes) if plan.uses_dynamic else 0,
        bank_cycles=cycles,
    )


def _label(placement: Placement) -> str:
    is_alloca = placement.addressing == "slice"
    return f"{plain(placement.name)} in @{plain(placement.function)}" if is_alloca else _spelled(placement.name)


def _spelled(name: str) -> str:
    return plain(name) if name.startswith("%") else f"@{plain(name)}"


def _variable(placement: Placement, plan: KernelPlan) -> baselines.Variable:
    size = placement.size * (plan.shape.most_items if placement.addressing == "slice" else 1)
    return baselines.Variable(placement.address, size, tuple(sorted(map(_spelled, placement.shares_with))))


def _update(path: Path, kernels: dict[str, baselines.Kernel]) -> str:
    data = baselines.encode(kernels)
    # Unlike those of `Path`, these tests take a name that is too long as no file.
    # Git may have checked the file out with other line ends.
    if os.path.isfile(path) and storage.read_bytes(str(path)).splitlines() == data.splitlines():  # noqa: PTH113
        return ""
    storage.write_all({str(path): data})
    return f"wrote {path.name}"


def _compare(path: Path, kernels: dict[str, baselines.Kernel]) -> str:
    if not os.path.exists(path):  # noqa: PTH110
        raise LowerError(f"there is no baseline {path.name} yet; {_UPDATE} writes it")
    try:
        baseline = baselines.decode(storage.read_bytes(str(path)))
    except LowerError as error:
        raise LowerError(f"{path.name}: {error}; {_UPDATE} writes it anew") from None
    if lines := comparison.regressions(baseline, kernels):
        raise LowerError("\n".join([*lines, f"If that is intended, {_UPDATE} writes {path.name} anew."]))
    slack = comparison.slack(baseline, kernels)
    return slack and f"{slack}; {_UPDATE} records that"
