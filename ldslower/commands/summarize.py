"""The command `summarize`."""

from typing import Any

import click

from ldslower.commands import flags
from ldslower.commands.base import SETTINGS, Command, show_notes
from ldslower.options import Options


@click.command(cls=Command, context_settings=SETTINGS)
@click.argument("module")
@click.option("-o", "--output", required=True, metavar="FILE", help="The summary, by convention MODULE.lds.json.")
@flags.together(
    flags.target, flags.passes, flags.launch, flags.distribute, flags.llc, flags.meant_for_plan, flags.no_relayout
)
def summarize(module: str, output: str, **chosen: Any) -> None:
    """Step 1 of 3: write what the planner needs to know of one module."""
    from ldslower.driver import staged

    staged.summarize(module, output, Options(**chosen))
    for name in () if chosen["ignore_unmatched"] else ("max_lds", "dynamic_lds"):
        if chosen[name] is not None:
            show_notes([f"--{name.replace('_', '-')} has no effect on a summary; give it to `ldslower plan`"])
