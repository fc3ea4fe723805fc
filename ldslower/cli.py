"""The entry of the command line, and the list of commands.

Each command imports what does its work only when it runs, so that `--help` and host compiles under `cc` start at once.
"""

import sys
from collections.abc import Sequence
from typing import Any

import click

from ldslower.commands.apply import apply
from ldslower.commands.base import SETTINGS, Command, one_error
from ldslower.commands.cc import cc
from ldslower.commands.check import check
from ldslower.commands.lint import lint
from ldslower.commands.lower import lower
from ldslower.commands.plan import plan
from ldslower.commands.report import report
from ldslower.commands.summarize import summarize
from ldslower.toolchain.argument_files import expanded
from ldslower.toolchain.stopping import stoppable

__all__ = ["main"]

_COMMANDS = {str(command.name): command for command in (cc, report, lint, check, summarize, plan, apply)}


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


main = _Main("ldslower", SETTINGS, lower.callback, lower.params, lower.help, no_args_is_help=True)
