"""The main command, which lowers modules. It has no name on the command line."""

import os
from typing import Any

import click

from ldslower.commands import flags
from ldslower.commands.base import SETTINGS, Command, report_form, tell
from ldslower.options import Options
from ldslower.version import VERSION


@click.command(cls=Command, context_settings=SETTINGS)
@click.argument("inputs", nargs=-1, required=True, metavar="MODULE...")
@click.option("-o", "--output", metavar="FILE", help="Where one module goes; - for standard output.")
@click.option("--out-dir", metavar="DIR", help="Where several modules go, each under its own file name.")
@flags.together(
    flags.as_text,
    flags.target,
    flags.layout,
    flags.analyses,
    flags.distribute,
    flags.tune,
    flags.relayout,
    flags.verify,
    flags.llc,
)
@click.option("--report", metavar="FILE", help="Also save a report, as .txt, .json or .html.")
@click.option("--compare", is_flag=True, help="Put llc's figures for the input into that report.")
@click.option("-j", "--jobs", type=flags.COUNT, metavar="N", help="The most cores to use. Default: all.")
@flags.verbose
@click.version_option(VERSION, prog_name="ldslower")
def lower(
    inputs: tuple[str, ...],
    output: str | None,
    out_dir: str | None,
    as_text: bool,
    report: str | None,
    jobs: int | None,
    verbose: bool,
    **chosen: Any,
) -> None:
    """Lay out the LDS of AMDGPU LLVM modules, given as text or bitcode; - is standard input.

    In every command, @FILE stands for the arguments in FILE.
    """
    if (output is None) == (out_dir is None):
        raise click.UsageError("Give -o FILE for one module, or --out-dir DIR for several.")
    if output is not None and len(inputs) > 1:
        raise click.UsageError("Several modules need --out-dir DIR instead of -o.")
    if out_dir is not None and "-" in inputs:
        raise click.UsageError("--out-dir needs modules with file names, not standard input.")
    if chosen["compare"] and report is None:
        raise click.UsageError("--compare needs --report FILE.")
    if report is not None and output is not None and os.path.realpath(report) == os.path.realpath(output):
        raise click.UsageError("--report and -o name the same file.")
    form = None if report is None else report_form(report)
    from ldslower.driver import lowering
    from ldslower.toolchain import cores, storage

    options = Options(**chosen)
    cores.limit_to(jobs)
    if output is not None:
        written = lowering.lower_one(inputs[0], output, as_text, options)
    else:
        written = lowering.lower_many(inputs, out_dir or ".", as_text, options, cores.usable())
    contents = written.contents
    if report and form:
        from ldslower.driver import reporting

        contents = contents | {report: reporting.of_lowering(written, inputs, form, options)}
    storage.write_all(contents, out_dir)
    tell(written.outcome.planned, verbose)
