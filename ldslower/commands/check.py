"""The command `check`."""

from typing import Any

import click

from ldslower.commands import flags
from ldslower.commands.base import SETTINGS, Command, show_lines
from ldslower.errors import LowerError
from ldslower.options import Options


@click.command(cls=Command, context_settings=SETTINGS)
@click.argument("inputs", nargs=-1, required=True, metavar="MODULE...")
@flags.together(flags.target, flags.llc)
def check(inputs: tuple[str, ...], **chosen: Any) -> None:
    """Audit lowered modules, taken as linked together."""
    from ldslower.driver import checking

    faults = checking.check(inputs, Options(**chosen))
    show_lines(faults)
    if faults:
        raise LowerError(f"the layout has {len(faults)} fault{'s' * (len(faults) > 1)}")
