"""The command line. It parses arguments and prints; `driver` does the work, and is imported only when needed."""

import os
import sys
from collections.abc import Sequence
from typing import Any

import click

from ldslower.commands import cc as compiler
from ldslower.commands import flags, inspecting, staged
from ldslower.commands import lint as linting
from ldslower.commands.base import SETTINGS, Command, one_error, report_form, tell
from ldslower.driver.argument_files import expanded
from ldslower.options import Options
from ldslower.toolchain.stopping import stoppable
from ldslower.version import VERSION

__all__ = ["main"]

_LISTED = (
    compiler.cc,
    inspecting.show_report,
    linting.lint,
    inspecting.check,
    staged.summarize,
    staged.plan,
    staged.apply,
)
_COMMANDS = {str(command.name): command for command in _LISTED}


def _names_a_program(words: list[str]) -> bool:
    """Have the words reached the program that a command runs? Its `@FILE` is its own, even without `--`."""
    command = _COMMANDS.get(words[0]) if words else None
    if command is None or command.context_settings.get("allow_interspersed_args", True):
        return False
    given = command.make_context(words[0], words[1:], resilient_parsing=True).params
    return any(given.get(str(one.name)) for one in command.params if isinstance(one, click.Argument))


class _Main(Command):
    """Lowers, unless the first argument names another command."""

    def main(self, args: Sequence[str] | None = None, prog_name: str | None = None, *rest: Any, **extra: Any) -> Any:
        with stoppable(), one_error():
            arguments = expanded(sys.argv[1:] if args is None else args, _names_a_program)
        if arguments and arguments[0] in _COMMANDS:
            return _COMMANDS[arguments[0]].main(arguments[1:], f"ldslower {arguments[0]}", *rest, **extra)
        return super().main(arguments, prog_name, *rest, **extra)

    def format_epilog(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Other commands (ldslower COMMAND --help)"):
            formatter.write_dl([(name, command.get_short_help_str(90)) for name, command in _COMMANDS.items()])


@click.command(cls=_Main, context_settings=SETTINGS, no_args_is_help=True)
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
@click.option("-j", "--jobs", type=flags.COUNT, metavar="N", help="Modules at a time. Default: one for each core.")
@flags.verbose
@click.version_option(VERSION, prog_name="ldslower")
def main(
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
    from ldslower.driver import lowering, storage

    options = Options(**chosen)
    if output is not None:
        written = lowering.lower_one(inputs[0], output, as_text, options)
    else:
        written = lowering.lower_many(inputs, out_dir or ".", as_text, options, jobs or os.cpu_count() or 1)
    contents = written.contents
    if report and form:
        from ldslower.driver import reporting

        contents = contents | {report: reporting.of_lowering(written, inputs, form, options)}
    storage.write_all(contents, out_dir)
    tell(written.outcome.planned, verbose)
