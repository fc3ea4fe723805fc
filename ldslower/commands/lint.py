"""The command `lint`."""

from typing import TYPE_CHECKING, Any

import click

from ldslower.commands import flags
from ldslower.commands.base import SETTINGS, Command, show_lines, show_notes
from ldslower.errors import LowerError, printable
from ldslower.lint.rules import NAMES, rule_named
from ldslower.lint.selection import Selection
from ldslower.options import Options
from ldslower.toolchain import cores

if TYPE_CHECKING:
    from ldslower.lint.findings import Diagnosis

_CHOICE = "[KERNEL=]RULE[,RULE]"


def _explain(context: click.Context, _: click.Parameter, name: str | None) -> None:
    if name:
        click.echo(rule_named(name).manual)
        context.exit()


@click.command(cls=Command, context_settings=SETTINGS, epilog=f"The rules are {', '.join(NAMES)}.")
@click.argument("inputs", nargs=-1, metavar="[FILE]...")
@click.option("-p", "build_dir", metavar="BUILD_DIR", help="Lint the sources in this folder's compile_commands.json.")
@click.option("--select", multiple=True, metavar=_CHOICE, help="Apply only these rules. Repeatable.")
@click.option("--ignore", multiple=True, metavar=_CHOICE, help="Leave these rules out, or all. Repeatable.")
@click.option("--format", "form", type=click.Choice(["text", "json", "sarif"]), default="text", help="Default: text.")
@click.option("--baseline", metavar="FILE", help="Hide the findings that this file lists.")
@click.option("--update-baseline", is_flag=True, help="First write the findings into the file of --baseline.")
@click.option("--require-proof", is_flag=True, help="Make it an error if a kernel is not proved free of races.")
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
@click.option("-j", "--jobs", type=flags.COUNT, metavar="N", help="Processes at a time. Default: one for each core.")
@flags.verbose
def lint(
    inputs: tuple[str, ...],
    build_dir: str | None,
    select: tuple[str, ...],
    ignore: tuple[str, ...],
    form: str,
    baseline: str | None,
    update_baseline: bool,
    require_proof: bool,
    jobs: int | None,
    verbose: bool,
    **chosen: Any,
) -> None:
    """Find races, bank conflicts and accesses out of bounds in LDS, without a GPU.

    Each FILE is a module of IR, or a folder such as Triton's cache. With -p it is a source file or a folder of the
    project, and the default is all of them.

    The exit status is 1 if a finding is an error, and 0 if there are only warnings.
    """
    try:
        selection = Selection.of(select, ignore)
    except LowerError as error:
        raise click.UsageError(printable(str(error))) from None
    if not inputs and build_dir is None:
        raise click.UsageError("Give a module, Triton's cache folder, or -p BUILD_DIR.")
    if update_baseline and not baseline:
        raise click.UsageError("--update-baseline needs --baseline FILE, which names the file to write.")
    from ldslower.lint.baseline import Baseline
    from ldslower.lint.verdicts import with_proofs_required

    cores.limit_to(jobs)
    known = Baseline(baseline, may_be_new=update_baseline) if baseline else None
    selection = known.widened(selection, update_baseline) if known else selection
    diagnosis = _diagnose(inputs, build_dir, Options(**chosen), selection, jobs or cores.usable())
    if known and update_baseline:
        known.update(diagnosis, selection, is_whole_project=not inputs)
    diagnosis = known.applied(diagnosis) if known else diagnosis
    diagnosis = with_proofs_required(diagnosis) if require_proof else diagnosis
    _show(diagnosis, form, verbose)
    if diagnosis.has_errors or diagnosis.failures:
        click.get_current_context().exit(1)


def _diagnose(
    inputs: tuple[str, ...], build_dir: str | None, options: Options, selection: Selection, jobs: int
) -> "Diagnosis":
    if build_dir is not None:
        from ldslower.builds.database import lint_project

        return lint_project(build_dir, inputs, options, selection, jobs)
    from ldslower.lint import diagnosing

    return diagnosing.lint(inputs, options, selection, jobs)


def _show(diagnosis: "Diagnosis", form: str, verbose: bool) -> None:
    """The findings go to standard output. What a person should know besides goes to standard error, in every form."""
    from ldslower.lint import extent, sarif, text, verdicts

    if form == "text":
        show_lines(text.finding_lines(diagnosis.findings))
    else:
        show_lines([diagnosis.as_json() if form == "json" else sarif.encode(diagnosis)])
    for kernel in diagnosis.kernels if verbose else ():
        click.echo(printable(extent.describe(kernel)), err=True)
    for failure in diagnosis.failures:
        click.echo(f"ldslower: error: {printable(failure)}", err=True)
    show_notes([*extent.assumptions(diagnosis.kernels), *extent.summarised(extent.gaps_in(diagnosis.kernels), verbose)])
    show_notes(verdicts.notes(diagnosis.kernels) if verbose else [])
    if summary := verdicts.summary(diagnosis.kernels):
        click.echo(f"ldslower: {summary}", err=True)
    click.echo(f"ldslower: {text.counts_of(diagnosis)}", err=True)
