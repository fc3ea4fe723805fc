"""`cc`, the prefix for a compiler command."""

from typing import Any, get_args

import click

from ldslower.cli import flags
from ldslower.cli.base import SETTINGS, Command
from ldslower.options import Options
from ldslower.report.forms import Form


@click.command(cls=Command, context_settings=SETTINGS | {"allow_interspersed_args": False}, no_args_is_help=True)
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED, metavar="-- COMPILER ARGS...")
@flags.together(flags.layout, flags.analyses, flags.distribute, flags.tune, flags.verify)
@flags.llc_with("The compiler's own llc, if it is not beside the compiler.")
@click.option("--report-dir", metavar="DIR", help="Gets a report for each code object.")
@click.option("--report-format", type=click.Choice(get_args(Form)), default="json", help="Default: json.")
@flags.verbose
def cc(command: tuple[str, ...], report_dir: str | None, report_format: Form, verbose: bool, **chosen: Any) -> None:
    """Run a compiler, and lay out the LDS of the device code that it generates."""
    from ldslower.driver.compiler import prefix
    from ldslower.driver.compiler.build import Request

    prefix.run(command, Request(Options(**chosen), report_dir, report_format, verbose))
