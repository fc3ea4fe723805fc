"""The command line. It parses arguments and prints; `driver` does the work, and is imported only when needed."""

import gc
import os
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, get_args

import click

from ldslower.amdgpu.target import DEFAULT_PROCESSOR, DEFAULT_TRIPLE
from ldslower.errors import LowerError
from ldslower.options import Options, Strategy, Verification
from ldslower.report.forms import Form, form_of
from ldslower.version import VERSION

if TYPE_CHECKING:
    from ldslower.plan.planner import Planned

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

_SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 110}
_MOST_NOTES = 20
_BYTES = click.IntRange(min=0)


def _together(*decorators: Decorator) -> Decorator:
    def apply_all(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply_all


_target = _together(
    click.option("--mtriple", "-mtriple", metavar="TRIPLE", help=f"Default: the module's, or {DEFAULT_TRIPLE}."),
    click.option(
        "--mcpu", "-mcpu", metavar="NAME", help=f"For functions without a target-cpu. Default: {DEFAULT_PROCESSOR}."
    ),
    click.option("--mattr", "-mattr", metavar="FEATURES", default="", help="Added to every function's features."),
)
_analyses = _together(
    click.option("--super-align/--no-super-align", default=True, help="Align variables for the widest accesses."),
    click.option("--promote/--no-promote", default=True, help="Move allocas into LDS, or leave them to llc."),
    click.option("--overlay/--no-overlay", default=True, help="Reuse bytes between variables never live together."),
    click.option("--max-lds", type=_BYTES, metavar="BYTES", help="A limit lower than the processor's."),
    click.option("--dynamic-lds", type=_BYTES, metavar="BYTES", help="What a launch adds to kernels that take more."),
)
_distribute = click.option("--distribute", is_flag=True, help="Share copies, scatters and gathers out over work-items.")
_layout = _together(
    click.option(
        "--strategy", type=click.Choice(get_args(Strategy)), default="auto", help="How functions find variables."
    ),
    click.option("--zero-init", is_flag=True, help="Accept zeroinitializer, and clear at the start of kernels."),
    click.option("--whole-program", is_flag=True, help="Nothing else will be linked."),
    click.option("--min-occupancy", type=click.IntRange(min=1), metavar="N", help="Fail if a kernel falls below it."),
)
_tune = click.option("--tune", is_flag=True, help="Promote allocas by the occupancy that llc measures.")
_llc = click.option("--llc", metavar="PATH", help="Use this llc instead of the LLVM inside llvmlite.")
_verify = click.option("--verify", type=click.Choice(get_args(Verification)), default="llc", help="Default: llc.")
_as_text = click.option("-S", "as_text", is_flag=True, help="Write text, even to a name that ends in .bc or .o.")
_verbose = click.option("-v", "--verbose", is_flag=True, help="Print a line for each kernel.")


class _Command(click.Command):
    """Turns a `LowerError` into one message and exit status 1."""

    def invoke(self, context: click.Context) -> Any:
        # The process is short, and makes little garbage but many objects for the collector to walk.
        gc.disable()
        try:
            return super().invoke(context)
        except LowerError as error:
            click.echo(f"ldslower: error: {_printable(str(error))}", err=True)
            context.exit(1)
        finally:
            gc.freeze()
            gc.enable()


class _Main(_Command):
    """Lowers, unless the first argument names another command."""

    def main(self, args: Sequence[str] | None = None, prog_name: str | None = None, *rest: Any, **extra: Any) -> Any:
        arguments = list(sys.argv[1:] if args is None else args)
        if arguments and arguments[0] in _COMMANDS:
            return _COMMANDS[arguments[0]].main(arguments[1:], f"ldslower {arguments[0]}", *rest, **extra)
        return super().main(args, prog_name, *rest, **extra)

    def format_epilog(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Other commands (ldslower COMMAND --help)"):
            formatter.write_dl([(name, command.get_short_help_str(90)) for name, command in _COMMANDS.items()])


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() or letter in "\n\t" else ascii(letter)[1:-1] for letter in text)


def _form_of(path: str) -> Form:
    form = form_of(path)
    if form is None:
        raise click.UsageError(f"The name of a report must end in .txt, .json or .html, unlike {_printable(path)}.")
    return form


def _tell(planned: "Planned", verbose: bool) -> None:
    shown = planned.notes if verbose else planned.notes[:_MOST_NOTES]
    hidden = len(planned.notes) - len(shown)
    for note in (*shown, *[f"{hidden} more notes; -v shows them all"] * bool(hidden)):
        click.echo(f"ldslower: note: {_printable(note)}", err=True)
    for kernel in planned.plan.kernels if verbose else ():
        click.echo(_printable(kernel.describe()), err=True)


@click.command(cls=_Main, context_settings=_SETTINGS, no_args_is_help=True)
@click.argument("inputs", nargs=-1, required=True, metavar="MODULE...")
@click.option("-o", "--output", metavar="FILE", help="Where one module goes; - for standard output.")
@click.option("--out-dir", metavar="DIR", help="Where several modules go, each under its own file name.")
@_together(_as_text, _target, _layout, _analyses, _distribute, _tune, _verify, _llc)
@click.option("--report", metavar="FILE", help="Also save a report, as .txt, .json or .html.")
@click.option("--compare", is_flag=True, help="Put llc's figures for the input into that report.")
@click.option(
    "-j", "--jobs", type=click.IntRange(min=1), metavar="N", help="Modules at a time. Default: one for each core."
)
@_verbose
@click.version_option(VERSION, prog_name="ldslower")
def main(
    inputs: tuple[str, ...],
    output: str | None,
    out_dir: str | None,
    as_text: bool,
    report: str | None,
    compare: bool,
    jobs: int | None,
    verbose: bool,
    **chosen: Any,
) -> None:
    """Lay out the LDS of AMDGPU LLVM modules, given as text or bitcode; - is standard input."""
    if (output is None) == (out_dir is None):
        raise click.UsageError("Give -o FILE for one module, or --out-dir DIR for several.")
    if output is not None and len(inputs) > 1:
        raise click.UsageError("Several modules need --out-dir DIR instead of -o.")
    if out_dir is not None and "-" in inputs:
        raise click.UsageError("--out-dir needs modules with file names, not standard input.")
    if compare and report is None:
        raise click.UsageError("--compare needs --report FILE.")
    if report is not None and output is not None and os.path.realpath(report) == os.path.realpath(output):
        raise click.UsageError("--report and -o name the same file.")
    form = None if report is None else _form_of(report)
    from ldslower.driver import lowering, storage

    options = Options(**chosen)
    if output is not None:
        written = lowering.lower_one(inputs[0], output, as_text, options)
    else:
        written = lowering.lower_many(inputs, out_dir or ".", as_text, options, jobs or os.cpu_count() or 1)
    contents = written.contents
    if report and form:
        from ldslower.driver import reporting

        contents = contents | {report: reporting.of_lowering(written, inputs, form, compare, options)}
    storage.write_all(contents, out_dir)
    _tell(written.outcome.planned, verbose)


@click.command(cls=_Command, context_settings=_SETTINGS)
@click.argument("inputs", nargs=-1, required=True, metavar="MODULE...")
@_together(_target, _llc)
def check(inputs: tuple[str, ...], **chosen: Any) -> None:
    """Audit lowered modules, taken as linked together."""
    from ldslower.driver import checking

    faults = checking.check(inputs, Options(**chosen))
    for fault in faults:
        click.echo(fault)
    if faults:
        raise LowerError(f"the layout has {len(faults)} fault{'s' * (len(faults) > 1)}")


@click.command("report", cls=_Command, context_settings=_SETTINGS)
@click.argument("inputs", nargs=-1, required=True, metavar="MODULE...")
@click.option("-o", "--output", default="-", metavar="FILE", help="Save it, as .txt, .json or .html.")
@click.option("--format", "form", type=click.Choice(get_args(Form)), help="Default: by the suffix of -o, or text.")
@click.option("--compare", is_flag=True, help="Add llc's figures for the input and for the output.")
@_together(_target, _layout, _analyses, _distribute, _tune, _llc)
def show_report(inputs: tuple[str, ...], output: str, form: Form | None, compare: bool, **chosen: Any) -> None:
    """Show where each kernel's LDS goes, in lowered or unlowered modules."""
    form = form or ("text" if output == "-" else _form_of(output))
    from ldslower.driver import reporting

    reporting.report(inputs, output, form, compare, Options(**chosen))


@click.command(cls=_Command, context_settings=_SETTINGS)
@click.argument("module")
@click.option("-o", "--output", required=True, metavar="FILE", help="The summary, by convention MODULE.lds.json.")
@_together(_target, _analyses, _distribute, _llc)
def summarize(module: str, output: str, **chosen: Any) -> None:
    """Step 1 of 3: write what the planner needs to know of one module."""
    from ldslower.driver import staged

    staged.summarize(module, output, Options(**chosen))


@click.command(cls=_Command, context_settings=_SETTINGS)
@click.argument("summaries", nargs=-1, required=True, metavar="SUMMARY...")
@click.option("--out-dir", required=True, metavar="DIR", help="Gets MODULE.plan.json for each module.")
@click.option("--previous", metavar="DIR", help="Keep the addresses of the plans there, where they still fit.")
@_together(_layout, _analyses, _verbose)
def plan(summaries: tuple[str, ...], out_dir: str, previous: str | None, verbose: bool, **chosen: Any) -> None:
    """Step 2 of 3: give out the addresses, from the summaries of all modules."""
    from ldslower.driver import staged

    _tell(staged.plan(summaries, out_dir, previous, Options(**chosen)), verbose)


@click.command(cls=_Command, context_settings=_SETTINGS)
@click.argument("module")
@click.option(
    "--plan", "plan_path", required=True, metavar="PATH", help="The module's plan, or the folder that has it."
)
@click.option("-o", "--output", required=True, metavar="FILE", help="The lowered module; - for standard output.")
@_together(_as_text, _verify, _llc)
def apply(module: str, plan_path: str, output: str, as_text: bool, **chosen: Any) -> None:
    """Step 3 of 3: rewrite one module by its plan."""
    from ldslower.driver import staged

    staged.apply(module, plan_path, output, as_text, Options(**chosen))


_COMMANDS = {str(command.name): command for command in (show_report, check, summarize, plan, apply)}
