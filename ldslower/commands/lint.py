"""The command `lint`."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from ldslower.amdgpu.target import processor_named
from ldslower.commands import flags
from ldslower.commands.base import SETTINGS, Command, show_lines, show_notes
from ldslower.errors import LowerError, printable
from ldslower.lint.rules import NAMES, rule_named
from ldslower.lint.selection import Selection
from ldslower.options import Options

if TYPE_CHECKING:
    from ldslower.formats.lint import Examined

_CHOICE = "[KERNEL=]RULE[,RULE]"


def _explain(context: click.Context, _: click.Parameter, name: str | None) -> None:
    if name:
        click.echo(rule_named(name).manual)
        context.exit()


@click.command(cls=Command, context_settings=SETTINGS, epilog=f"The rules are {', '.join(NAMES)}.")
@click.argument("inputs", nargs=-1, required=True, metavar="MODULE...")
@click.option("--select", multiple=True, metavar=_CHOICE, help="Apply only these rules. Repeatable.")
@click.option("--ignore", multiple=True, metavar=_CHOICE, help="Leave these rules out, or all. Repeatable.")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", help="Default: text.")
@click.option(
    "--explain",
    type=click.Choice(NAMES),
    metavar="RULE",
    is_eager=True,
    expose_value=False,
    callback=_explain,
    help="Say what a rule finds, with an example, and exit.",
)
@flags.together(flags.target, flags.launches, flags.llc)
@click.option("-j", "--jobs", type=flags.COUNT, metavar="N", help="Modules at a time. Default: one for each core.")
@flags.verbose
def lint(
    inputs: tuple[str, ...],
    select: tuple[str, ...],
    ignore: tuple[str, ...],
    form: str,
    jobs: int | None,
    verbose: bool,
    **chosen: Any,
) -> None:
    """Find races, bank conflicts and accesses out of bounds in LDS, without a GPU.

    The exit status is 1 for a race or an access out of bounds that does not rest on a guessed launch.
    """
    try:
        selection = Selection.of(select, ignore)
    except LowerError as error:
        raise click.UsageError(printable(str(error))) from None
    # NumPy would start a thread for each core, for linear algebra that nothing here uses.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from ldslower.driver import linting
    from ldslower.lint.findings import lines_of

    diagnosis = linting.lint(inputs, Options(**chosen), selection, jobs or os.cpu_count() or 1)
    show_lines([diagnosis.as_json()] if form == "json" else lines_of(diagnosis.findings))
    _tell_assumptions(diagnosis.kernels)
    if form == "text":
        _tell_extent(diagnosis.kernels, verbose)
    if any(finding.is_error for finding in diagnosis.findings):
        click.get_current_context().exit(1)


def _tell_assumptions(kernels: Sequence["Examined"]) -> None:
    unknown = sorted({kernel.processor for kernel in kernels if not processor_named(kernel.processor).is_known})
    show_notes([f"{name} is unknown, so its wave size and banks are taken to be those of gfx1201" for name in unknown])


def _tell_extent(kernels: Sequence["Examined"], verbose: bool) -> None:
    """Says how much was examined, since no findings would otherwise look like a clean result."""
    for kernel in kernels if verbose else ():
        launch = "x".join(map(str, kernel.launch)) + " (a guess)" * kernel.is_guess
        launch += f" on {kernel.processor} with waves of {kernel.wave_size}"
        extent = f"{kernel.coverage:.0%} of its LDS instructions reached" + ", cut short" * (not kernel.is_complete)
        click.echo(printable(f"{kernel.module}: {kernel.kernel}: launch {launch}, {extent}"), err=True)
    counts = {
        "a guessed launch (see --launch)": sum(kernel.is_guess for kernel in kernels),
        "LDS instructions that were not reached": sum(kernel.coverage < 1 for kernel in kernels),
    }
    parts = [f"{count} with {what}" for what, count in counts.items() if count]
    if parts and not verbose:
        examined = f"{len(kernels)} kernel{'s' * (len(kernels) > 1)}"
        click.echo(f"ldslower: note: examined {examined}, {' and '.join(parts)}; -v lists them", err=True)
