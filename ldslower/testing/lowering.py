"""The test of a fixture without `RUN` lines: it is lowered, audited and held to its baseline."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ldslower.driver import pipeline
from ldslower.driver.checking import audit
from ldslower.errors import LowerError, naming
from ldslower.formats import baselines
from ldslower.ir.names import plain
from ldslower.layout.plan.model import KernelPlan, Placement
from ldslower.testing import comparison
from ldslower.testing.choices import Choices, choices_for
from ldslower.testing.fixture import Fixture
from ldslower.toolchain import storage
from ldslower.toolchain.assembly import Figures

_UPDATE = "`pytest --ldslower-update`"


def run(fixture: Fixture, arguments: Sequence[str], is_update: bool, lint: str = "none") -> str:
    """Returns a line for the summary, or nothing. A failure is a `LowerError`."""
    choices, name = choices_for(fixture, arguments), fixture.path.name
    # The output is linked with nothing, so a missing callee can do no harm.
    options = replace(choices.options, no_lds_in="*")
    with naming(name):
        text = storage.read_module(str(fixture.path), options.llc)
        outcome = pipeline.run_in_process({name: text}, options)
        if faults := audit(outcome.modules[name].text, options):
            raise LowerError("\n".join(["the lowered module fails `ldslower check`:", *map(str, faults)]))
        if lint != "none":
            _lint(fixture, text, choices, is_strict=lint == "all")
    plans = outcome.planned.plan.kernels
    kernels = {plain(plan.name): _kernel(plan, figures) for plan, figures in zip(plans, outcome.figures, strict=True)}
    path = fixture.path.with_name(name + baselines.SUFFIX)
    return _update(path, kernels) if is_update else _compare(path, kernels)


def _lint(fixture: Fixture, text: str, choices: Choices, is_strict: bool) -> None:
    from ldslower.lint.diagnosing import diagnose
    from ldslower.lint.text import finding_lines

    found = diagnose(text, choices.options, name=fixture.path.name, select=choices.select, ignore=choices.ignore)
    if failing := [finding for finding in found if is_strict or finding.is_error]:
        raise LowerError("\n".join(["the module fails `ldslower lint`:", *finding_lines(failing)]))


def _kernel(plan: KernelPlan, figures: Figures | None) -> baselines.Kernel:
    """llc knows nothing of dynamic LDS and the plan nothing of registers, so the lower occupancy holds."""
    lds, scratch, occupancy = (figures.lds, figures.scratch, figures.occupancy) if figures else (None, None, None)
    return baselines.Kernel(
        processor=plan.shape.processor_name,
        lds=plan.size if lds is None else lds,
        scratch=scratch,
        occupancy=min(plan.occupancy, occupancy or plan.occupancy),
        variables={_label(one): _variable(one, plan) for one in sorted(plan.placements, key=_label)},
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
