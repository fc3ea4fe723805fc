"""Reads `ldslower_lint`, and the options in `ldslower_options` and `LDSLOWER` lines, spelled as on the command line."""

import re
import shlex
import shutil
from collections.abc import Sequence
from contextlib import chdir
from dataclasses import dataclass
from typing import Any

import click
import pytest

from ldslower.commands import flags
from ldslower.errors import LowerError, naming
from ldslower.lint.selection import Selection
from ldslower.options import Options
from ldslower.testing.fixture import Fixture, MissingToolError
from ldslower.toolchain.argument_files import expanded


@dataclass(frozen=True)
class Choices:
    """The options of the lowering, and the rules for lint."""

    options: Options
    select: tuple[str, ...]
    ignore: tuple[str, ...]
    requires_proof: bool

    @property
    def names_kernels(self) -> bool:
        patterns = [pattern for pattern, _ in (*self.options.launches, *self.options.dynamic_sizes)]
        return any([*patterns, *Selection.of(self.select, self.ignore).patterns])


@click.command(add_help_option=False)
@flags.together(flags.target, flags.layout, flags.analyses, flags.distribute, flags.tune, flags.relayout, flags.verify)
@click.option("--llc")
@click.option("--select", multiple=True)
@click.option("--ignore", multiple=True)
@click.option("--require-proof", is_flag=True)
def _command(select: tuple[str, ...], ignore: tuple[str, ...], require_proof: bool, **chosen: Any) -> Choices:
    return Choices(Options(**chosen), select, ignore, require_proof)


def _parse(arguments: Sequence[str]) -> Choices:
    try:
        choices: Choices = _command.invoke(_command.make_context("", expanded(arguments, lambda words: False)))
    except click.UsageError as error:
        raise LowerError(error.format_message()) from None
    return choices


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise LowerError(str(error)) from None


def lint_level(config: pytest.Config) -> str:
    level = str(config.getini("ldslower_lint")).strip("'\" ").lower()
    if level not in ("none", "errors", "all"):
        raise pytest.UsageError(f"ldslower_lint is none, errors or all, not {config.getini('ldslower_lint')!r}.")
    return level


def choices_of_project(config: pytest.Config) -> Choices:
    with chdir(config.rootpath):
        return _of_project(config.getini("ldslower_options"))[1]


def _of_project(arguments: Sequence[str]) -> tuple[Sequence[str], Choices]:
    with naming("ldslower_options"):
        # A list in TOML often has an option and its value in one string.
        arguments = [word for one in arguments for word in (_words(one) if re.match(r"\s*-[-\w]+\s", one) else [one])]
        # The project's patterns are for all fixtures, each of which holds only some of the kernels.
        if _parse(arguments).names_kernels:
            arguments = [*arguments, "--ignore-unmatched"]
        return arguments, _parse(arguments)


def choices_for(fixture: Fixture, arguments: Sequence[str]) -> Choices:
    """The project's arguments, and after them those of the fixture's `LDSLOWER` lines."""
    arguments, choices = _of_project(arguments)
    for line, text in fixture.joined("LDSLOWER").items():
        with naming(f"{fixture.path.name}:{line}"):
            arguments = [*arguments, *_words(text)]
            choices = _parse(arguments)
    if choices.options.llc and not shutil.which(choices.options.llc):
        raise MissingToolError(choices.options.llc)
    return choices
