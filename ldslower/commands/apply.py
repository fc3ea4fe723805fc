"""The command `apply`."""

from typing import Any

import click

from ldslower.commands import flags
from ldslower.commands.base import SETTINGS, Command, show_notes
from ldslower.options import Options


@click.command(cls=Command, context_settings=SETTINGS)
@click.argument("module")
@click.option(
    "--plan", "plan_path", required=True, metavar="PATH", help="The module's plan, or the folder that has it."
)
@click.option("-o", "--output", required=True, metavar="FILE", help="The lowered module; - for standard output.")
@flags.together(flags.as_text, flags.verify, flags.llc, flags.no_relayout)
def apply(module: str, plan_path: str, output: str, as_text: bool, **chosen: Any) -> None:
    """Step 3 of 3: rewrite one module by its plan."""
    from ldslower.driver import staged

    show_notes(staged.apply(module, plan_path, output, as_text, Options(**chosen)))
