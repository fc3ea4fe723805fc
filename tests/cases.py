"""The `cases` command of the fixtures: tries many small modules in one process, and prints what became of each.

A line `;--- NAME [OPTION...]` starts a case, and what stands before the first such line is part of every case. A file
without one is a single case. The options are those below, and add to those of the command line.

A case is lowered, audited, and lowered again, which must change nothing. Its plan is printed for FileCheck.
Each gets `--always-lower`, since most cases are too small to gain, and would be undone.
"""

import re
import shlex
from itertools import combinations
from pathlib import Path

import click

from ldslower import LowerError, Options, audit, lower
from ldslower.commands import flags
from tests.support import lowered


def plan_lines(result):
    yield from (f"note: {note}" for note in result.notes)
    yield f"lookups: {result.plan.lookups}"
    for one in result.plan.distributed:
        yield f"@{one.function}: {one.subject} {'is shared' if one.done else 'stays'}: {one.reason}"
    for kernel in result.plan.kernels:
        yield f"@{kernel.name}: {kernel.size} bytes, {len(kernel.inserted_barriers)} new barriers"
        if kernel.llc_output:
            yield f"  llc: {kernel.llc_output.lds} bytes, scratch {kernel.llc_output.scratch}."
        for one in sorted(kernel.placements, key=lambda one: one.name):
            yield f"  {one.name} at {one.address}: {one.addressing}" + f", stride {one.stride}" * bool(one.stride)
        for first, second in combinations(sorted(one.name for one in kernel.placements), 2):
            if reason := kernel.why_apart(first, second):
                yield f"  {first} apart from {second}: {reason}"
        yield from (f"  {one.subject} stays: {one.reason}" for one in kernel.allocas if not one.done)
        for one in kernel.relayout.variables if kernel.relayout else ():
            yield f"  {one.subject} {'is remapped' if one.done else 'stays'}: {one.reason}"


def results_of(text, group, number):
    from tests.execute import arguments_for
    from tests.harness import Program

    program = Program(text)
    arguments = arguments_for(program.parameters("k"), [number])
    return program.run_in_all_orders("k", arguments, tuple(map(int, group.split("x"))), 64)


@click.command()
@click.option("--may-undo", is_flag=True, help="Leaves out `--always-lower`.")
@click.option("--refused", is_flag=True, help="Lowering must fail. Prints the error.")
@click.option("--audit", "is_audit", is_flag=True, help="Lowers nothing. Prints what `check` finds, or `sound`.")
@click.option("--run", metavar="GROUP", help="@k must give the same results on the CPU before and after.")
@click.option("--once", is_flag=True, help="One work-item runs the original, which is right only in lockstep.")
@click.option("--number", default=3, help="The first argument of @k that is no pointer.")
@click.option("--text", "shows_text", is_flag=True, help="Prints the lowered module after the plan.")
@flags.together(flags.target, flags.layout, flags.analyses, flags.distribute, flags.verify, flags.tune, flags.relayout)
@click.pass_obj
def case(text, refused, is_audit, run, once, number, shows_text, may_undo, **chosen):
    chosen["always_lower"] |= not may_undo
    if is_audit:
        print(*audit(text) or ["sound"], sep="\n")
    elif refused:
        try:
            lower(text, Options(**chosen))
        except LowerError as error:
            print(f"error: {error}")
        else:
            raise SystemExit("the case was not refused")
    else:
        result = lowered(text, **chosen)
        # A CHECK line would find itself among the comments.
        code = [line for line in result.text.splitlines() if shows_text and not line.startswith(";")]
        print(*plan_lines(result), *code, sep="\n")
        if run and results_of(result.text, run, number) != results_of(text, "1" if once else run, number):
            raise SystemExit("the results differ")


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("fixture", type=click.Path(exists=True, path_type=Path))
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
def main(fixture, options):
    common, *pieces = re.split(r"^;--- (.*)\n", fixture.read_text(), flags=re.MULTILINE)
    for heading, text in list(zip(pieces[::2], pieces[1::2], strict=True)) or [(fixture.stem, "")]:
        name, *own = shlex.split(heading)
        print(f"--- {name}:", flush=True)
        try:
            case([*options, *own], obj=common + text, standalone_mode=False)
        except BaseException:
            click.echo(f"in the case {name}:", err=True)
            raise
    print("--- end")


if __name__ == "__main__":
    main()
