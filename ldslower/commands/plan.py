"""The command `plan`."""

from typing import Any

import click

from ldslower.commands import flags
from ldslower.commands.base import SETTINGS, Command, tell
from ldslower.options import Options


@click.command(cls=Command, context_settings=SETTINGS)
@click.argument("summaries", nargs=-1, required=True, metavar="SUMMARY...")
@click.option("--out-dir", required=True, metavar="DIR", help="Gets MODULE.plan.json for each module.")
@click.option("--previous", metavar="DIR", help="Keep the addresses of the plans there, where they still fit.")
@flags.together(flags.layout, flags.analyses, flags.verbose, flags.no_relayout)
def plan(summaries: tuple[str, ...], out_dir: str, previous: str | None, verbose: bool, **chosen: Any) -> None:
    """Step 2 of 3: give out the addresses, from the summaries of all modules."""
    from ldslower.driver import staged

    tell(staged.plan(summaries, out_dir, previous, Options(**chosen)), verbose)
