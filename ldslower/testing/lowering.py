"""The test of a fixture without `RUN` lines: it is lowered, audited and held to its baseline."""

import shlex
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ldslower.cli import flags
from ldslower.cli.argument_files import expanded
from ldslower.driver import pipeline, storage
from ldslower.driver.checking import audit
from ldslower.driver.pipeline import naming
from ldslower.errors import LowerError
from ldslower.formats import baselines
from ldslower.ir.assembly import Figures
from ldslower.ir.names import plain
from ldslower.options import Options
from ldslower.plan.model import KernelPlan, Placement
from ldslower.testing import comparison
from ldslower.testing.fixture import Fixture, MissingToolError

_UPDATE = "`pytest --ldslower-update`"


def run(fixture: Fixture, arguments: Sequence[str], is_update: bool) -> str:
    """Returns a line for the summary, or nothing. A failure is a `LowerError`."""
    options, name = _options_for(fixture, arguments), fixture.path.name
    with naming(name):
        outcome = pipeline.run_in_process({name: storage.read_module(str(fixture.path), options.llc)}, options)
        if faults := audit(outcome.modules[name].text, options):
            raise LowerError("\n".join(["the lowered module fails `ldslower check`:", *map(str, faults)]))
    plans = outcome.planned.plan.kernels
    kernels = {plain(plan.name): _kernel(plan, figures) for plan, figures in zip(plans, outcome.figures, strict=True)}
    path = fixture.path.with_name(name + baselines.SUFFIX)
    return _update(path, kernels) if is_update else _compare(path, kernels)


@click.command(add_help_option=False)
@flags.together(flags.target, flags.layout, flags.analyses, flags.distribute, flags.tune, flags.verify)
@click.option("--llc")
def _parse(**chosen: Any) -> Options:
    return Options(**chosen)


def _options(arguments: Sequence[str], source: str) -> Options:
    with naming(source):
        try:
            options: Options = _parse.invoke(_parse.make_context(source, expanded(arguments, lambda words: False)))
        except click.UsageError as error:
            raise LowerError(error.format_message()) from None
    return options


def _options_for(fixture: Fixture, arguments: Sequence[str]) -> Options:
    """The project's options, and after them the fixture's own."""
    shared = options = _options(arguments, "ldslower_options")
    for line, text in fixture.joined("LDSLOWER").items():
        source = f"{fixture.path.name}:{line}"
        try:
            arguments = [*arguments, *shlex.split(text)]
        except ValueError as error:
            raise LowerError(f"{source}: {error}") from None
        options = _options(arguments, source)
    if options.llc and not shutil.which(options.llc):
        raise MissingToolError(options.llc)
    # The project's patterns are for all fixtures, each of which holds only some of the kernels.
    has_patterns = bool(shared.launches) or any(pattern for pattern, _ in shared.dynamic_sizes)
    return replace(options, ignore_unmatched=options.ignore_unmatched or has_patterns)


def _kernel(plan: KernelPlan, figures: Figures | None) -> baselines.Kernel:
    """llc knows nothing of dynamic LDS and the plan nothing of registers, so the lower occupancy holds."""
    lds, scratch, occupancy = (figures.lds, figures.scratch, figures.occupancy) if figures else (None, None, None)
    return baselines.Kernel(
        processor=plan.shape.processor_name,
        lds=plan.size if lds is None else lds,
        scratch=scratch,
        occupancy=min(plan.occupancy, occupancy or plan.occupancy),
        variables={_label(one): _variable(one) for one in sorted(plan.placements, key=_label)},
    )


def _label(placement: Placement) -> str:
    is_alloca = placement.addressing == "slice"
    return f"{plain(placement.name)} in @{plain(placement.function)}" if is_alloca else _spelled(placement.name)


def _spelled(name: str) -> str:
    return plain(name) if name.startswith("%") else f"@{plain(name)}"


def _variable(placement: Placement) -> baselines.Variable:
    return baselines.Variable(placement.address, placement.size, tuple(sorted(map(_spelled, placement.shares_with))))


def _update(path: Path, kernels: dict[str, baselines.Kernel]) -> str:
    data = baselines.encode(kernels)
    # Git may have checked the file out with other line ends.
    if path.is_file() and storage.read_bytes(str(path)).splitlines() == data.splitlines():
        return ""
    storage.write_all({str(path): data})
    return f"wrote {path.name}"


def _compare(path: Path, kernels: dict[str, baselines.Kernel]) -> str:
    if not path.exists():
        raise LowerError(f"there is no baseline {path.name} yet; {_UPDATE} writes it")
    try:
        baseline = baselines.decode(storage.read_bytes(str(path)))
    except LowerError as error:
        raise LowerError(f"{path.name}: {error}; {_UPDATE} writes it anew") from None
    if lines := comparison.regressions(baseline, kernels):
        raise LowerError("\n".join([*lines, f"If that is intended, {_UPDATE} writes {path.name} anew."]))
    slack = comparison.slack(baseline, kernels)
    return slack and f"{slack}; {_UPDATE} records that"
