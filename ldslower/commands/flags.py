"""The options that several commands take."""

from collections.abc import Callable
from typing import Any, get_args

import click

from ldslower.amdgpu.target import DEFAULT_PROCESSOR, DEFAULT_TRIPLE
from ldslower.errors import LowerError, printable
from ldslower.options import Options, Strategy, Verification

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class _Count(click.IntRange):
    """Its name stands in the error for a word that is no number."""

    name = "whole number"


COUNT = _Count(min=1)


def together(*decorators: Decorator) -> Decorator:
    def apply_all(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply_all


def _checked(context: click.Context, parameter: click.Parameter, given: str | tuple[str, ...] | None) -> object:
    """Has `Options` read the value, so that a bad one counts as wrong usage."""
    chosen: dict[str, Any] = {} if given in (None, ()) else {str(parameter.name): given}
    try:
        return getattr(Options(**chosen), str(parameter.name))
    except LowerError as error:
        raise click.BadParameter(printable(str(error))) from None


def _an_llc(context: click.Context, parameter: click.Parameter, path: str | None) -> str | None:
    if path:
        from ldslower.toolchain.llvm import check_llc

        check_llc(str(Options(llc=path).llc))
    return path


def _not_in_steps(context: click.Context, parameter: click.Parameter, is_given: bool) -> None:
    if is_given:
        raise click.UsageError(
            "--relayout judges each remap by llc's code for it, which the three steps cannot do; "
            "lower in one step, with `ldslower --relayout MODULE... --out-dir DIR` or `ldslower cc --relayout`."
        )


def llc_with(explanation: str) -> Decorator:
    return click.option("--llc", metavar="PATH", callback=_an_llc, help=explanation)


target = together(
    click.option("--mtriple", "-mtriple", metavar="TRIPLE", help=f"Default: the module's, or {DEFAULT_TRIPLE}."),
    click.option(
        "--mcpu", "-mcpu", metavar="NAME", help=f"For functions without a target-cpu. Default: {DEFAULT_PROCESSOR}."
    ),
    click.option(
        "--mattr",
        "-mattr",
        multiple=True,
        metavar="FEATURES",
        callback=_checked,
        help="Added to every function's features.",
    ),
)
launch = click.option(
    "--launch",
    multiple=True,
    metavar="KERNEL=X[xY[xZ]]",
    callback=_checked,
    help="The work-group of the kernels that match a glob. Repeatable.",
)
launches = together(
    click.option(
        "--dynamic-lds",
        multiple=True,
        metavar="[KERNEL=]BYTES",
        callback=_checked,
        help="What a launch adds to kernels that take more. Repeatable.",
    ),
    launch,
    click.option(
        "--assume-launch",
        multiple=True,
        metavar="KERNEL=X[xY[xZ]]",
        callback=_checked,
        help="A work-group to judge kernels at, where none is known. Unlike --launch, it is no promise. Repeatable.",
    ),
    click.option("--ignore-unmatched", is_flag=True, help="Accept a KERNEL pattern that matches no kernel."),
)
passes = together(
    click.option("--super-align/--no-super-align", default=True, help="Align variables for the widest accesses."),
    click.option("--promote/--no-promote", default=True, help="Move allocas into LDS, or leave them to llc."),
    click.option("--overlay/--no-overlay", default=True, help="Reuse bytes between variables never live together."),
)
analyses = together(
    passes,
    click.option("--max-lds", callback=_checked, metavar="BYTES", help="A limit lower than the processor's."),
    launches,
)
# A summary does not depend on these. `summarize` accepts them because builds give it the same list as `plan`.
meant_for_plan = together(
    click.option("--max-lds", callback=_checked, hidden=True),
    click.option("--dynamic-lds", multiple=True, callback=_checked, hidden=True),
    click.option("--assume-launch", multiple=True, callback=_checked, hidden=True),
    click.option("--ignore-unmatched", is_flag=True, hidden=True),
)
distribute = click.option("--distribute", is_flag=True, help="Share copies, scatters and gathers out over work-items.")
layout = together(
    click.option(
        "--strategy",
        type=click.Choice(get_args(Strategy), case_sensitive=False),
        default="auto",
        help="How functions find variables.",
    ),
    click.option("--zero-init", is_flag=True, help="Accept zeroinitializer, and clear at the start of kernels."),
    click.option("--whole-program", is_flag=True, help="Nothing else will be linked."),
    click.option("--always-lower", is_flag=True, help="Give addresses even where llc's figures show no gain."),
    click.option("--no-lds-in", multiple=True, metavar="FUNCTION", help="A callee, linked later, that uses no LDS."),
    click.option("--min-occupancy", type=COUNT, metavar="N", help="Fail if a kernel falls below it."),
)
tune = click.option("--tune", is_flag=True, help="Promote allocas by the occupancy that llc measures.")
relayout = click.option("--relayout", is_flag=True, help="Pad or swizzle variables to mend bank conflicts.")
no_relayout = click.option("--relayout", is_flag=True, hidden=True, expose_value=False, callback=_not_in_steps)
llc = llc_with("Use this llc instead of the LLVM inside llvmlite.")
verify = click.option(
    "--verify", type=click.Choice(get_args(Verification), case_sensitive=False), default="llc", help="Default: llc."
)
as_text = click.option("-S", "as_text", is_flag=True, help="Write text, even to a name that ends in .bc or .o.")
verbose = click.option("-v", "--verbose", is_flag=True, help="Print a line for each kernel.")
