"""The three steps of a lowering, as commands for build systems."""

from typing import Any

import click

from ldslower.commands import flags
from ldslower.commands.base import SETTINGS, Command, show_notes, tell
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


@click.command(cls=Command, context_settings=SETTINGS)
@click.argument("summaries", nargs=-1, required=True, metavar="SUMMARY...")
@click.option("--out-dir", required=True, metavar="DIR", help="Gets MODULE.plan.json for each module.")
@click.option("--previous", metavar="DIR", help="Keep the addresses of the plans there, where they still fit.")
@flags.together(flags.layout, flags.analyses, flags.verbose, flags.no_relayout)
def plan(summaries: tuple[str, ...], out_dir: str, previous: str | None, verbose: bool, **chosen: Any) -> None:
    """Step 2 of 3: give out the addresses, from the summaries of all modules."""
    from ldslower.driver import staged

    tell(staged.plan(summaries, out_dir, previous, Options(**chosen)), verbose)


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
