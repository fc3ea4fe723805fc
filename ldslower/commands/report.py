"""The command `report`."""

import os
from typing import Any, get_args

import click

from ldslower.commands import flags
from ldslower.commands.base import SETTINGS, Command, report_form
from ldslower.errors import LowerError
from ldslower.options import Options
from ldslower.report.forms import Form
from ldslower.toolchain import cores


@click.command(cls=Command, context_settings=SETTINGS)
@click.argument("inputs", nargs=-1, required=True, metavar="MODULE...")
@click.option("-o", "--output", default="-", metavar="FILE", help="Save it, as .txt, .json or .html.")
@click.option("--format", "form", type=click.Choice(get_args(Form)), help="Default: by the suffix of -o, or text.")
@click.option("--each", is_flag=True, help="Take the modules as independent, and list the worst kernel first.")
@click.option("-j", "--jobs", type=flags.COUNT, metavar="N", help="Files at a time, with --each.")
@click.option("--compare", is_flag=True, help="Compile the input too, even if no kernel departs from LLVM's layout.")
@flags.together(
    flags.target, flags.layout, flags.analyses, flags.distribute, flags.tune, flags.relayout, flags.verify, flags.llc
)
def report(
    inputs: tuple[str, ...], output: str, form: Form | None, each: bool, jobs: int | None, **chosen: Any
) -> None:
    """Show where each kernel's LDS goes, in modules or in the objects, archives and bundles that hold them.

    With --each, an input may also be Triton's cache, or a folder that `cc --report-dir` wrote.
    """
    form = form or ("text" if output == "-" else report_form(output))
    if not each and any(os.path.isdir(path) or (len(inputs) > 1 and path.endswith(".llir")) for path in inputs):  # noqa: PTH112
        raise LowerError("a folder, or several of Triton's modules, can only be surveyed; give --each")
    if each:
        from ldslower.builds import survey

        survey.survey(inputs, output, form, Options(**chosen), jobs or cores.usable())
    else:
        from ldslower.driver import reporting

        reporting.report(inputs, output, form, Options(**chosen))
