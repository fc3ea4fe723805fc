"""The command `lint`."""

import os
from typing import Any

import click

from ldslower.commands import flags
from ldslower.commands.base import SETTINGS, Command, show_lines, show_notes
from ldslower.errors import LowerError, printable
from ldslower.lint.rules import NAMES, rule_named
from ldslower.lint.selection import Selection
from ldslower.options import Options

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
    from ldslower.lint import diagnosing, extent
    from ldslower.lint.findings import lines_of

    diagnosis = diagnosing.lint(inputs, Options(**chosen), selection, jobs or os.cpu_count() or 1)
    show_lines([diagnosis.as_json()] if form == "json" else lines_of(diagnosis.findings))
    show_notes(extent.assumptions(diagnosis.kernels))
    if form == "text" and verbose:
        for kernel in diagnosis.kernels:
            click.echo(printable(extent.describe(kernel)), err=True)
    elif form == "text":
        show_notes(extent.gaps(diagnosis.kernels))
    if any(finding.is_error for finding in diagnosis.findings):
        click.get_current_context().exit(1)
