"""`cc`, the prefix for a compiler command."""

from typing import Any, get_args

import click

from ldslower.commands import flags
from ldslower.commands.base import SETTINGS, Command
from ldslower.errors import LowerError, printable
from ldslower.lint.selection import Selection
from ldslower.options import Options
from ldslower.report.forms import Form


@click.command(cls=Command, context_settings=SETTINGS | {"allow_interspersed_args": False}, no_args_is_help=True)
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED, metavar="-- COMPILER ARGS...")
@flags.together(flags.layout, flags.analyses, flags.distribute, flags.tune, flags.relayout, flags.verify)
@flags.llc_with("The compiler's own llc, if it is not beside the compiler.")
@click.option("--report-dir", metavar="DIR", help="Gets a report for each code object, and lint's findings.")
@click.option("--report-format", type=click.Choice(get_args(Form)), default="json", help="Default: json.")
@click.option("--lint", is_flag=True, help="Print what `ldslower lint` finds. It does not fail the build.")
@click.option("--lint-errors", is_flag=True, help="As --lint, but fail the compile if a finding is an error.")
@click.option("--lint-ignore", multiple=True, metavar="[KERNEL=]RULE[,RULE]", help="Leave these rules out. Repeatable.")
@flags.verbose
def cc(
    command: tuple[str, ...],
    report_dir: str | None,
    report_format: Form,
    lint: bool,
    lint_errors: bool,
    lint_ignore: tuple[str, ...],
    verbose: bool,
    **chosen: Any,
) -> None:
    """Run a compiler, and lay out the LDS of the device code that it generates."""
    from ldslower.builds.compiler import prefix
    from ldslower.builds.compiler.build import Request

    try:
        Selection.of((), lint_ignore)
    except LowerError as error:
        raise click.UsageError(printable(str(error))) from None
    lint = lint or lint_errors
    prefix.run(command, Request(Options(**chosen), report_dir, report_format, verbose, lint, lint_ignore, lint_errors))
