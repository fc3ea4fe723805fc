"""Turns a fixture's `RUN` lines into shell commands, by lit's substitutions and those that the fixture defines."""

import re
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path

from ldslower.errors import LowerError
from ldslower.testing.fixture import Fixture

_DEFINITION = re.compile(r"(%\{[A-Za-z_][-:\w]*\})\s*=\s*(.*)")
_LINE = re.compile(r"%%|%\(line(?: *([-+]) *(\d+))?\)")
# `%p` and `%T` count only as folders, so that a pattern can still name an IR value such as `%ptr`.
_PIECE = re.compile(r"""%python\b|%basename_t|%/?[sSt]|%/?[pT](?=/)|%if\b|%[%{]|\\[\\"'$]|\$\(|.""", re.DOTALL)
_COMMAND_START = re.compile(r"(?:^|[|;&(]|\bnot(?:\s+--crash)?\s)\s*$")


def commands_of(fixture: Fixture, scratch: Path) -> dict[int, str]:
    """The shell command of each `RUN` line, by the number of the line on which it starts."""
    folder, temporary = fixture.path.parent, scratch / "out"
    paths = {"%s": fixture.path, "%S": folder, "%p": folder, "%t": temporary, "%T": scratch}
    paths |= {"%basename_t": Path(temporary.name), "%python": Path(sys.executable)}
    lines = [
        (*entry, keyword) for keyword in ("RUN", "DEFINE", "REDEFINE") for entry in fixture.joined(keyword).items()
    ]
    commands: dict[int, str] = {}
    defined: dict[str, str] = {}
    for line, written, keyword in sorted(lines):
        text = _with_line_numbers(written, line)
        try:
            if keyword == "RUN":
                commands[line] = _with_paths(_with_definitions(text, defined), paths)
            else:
                _define(text, defined, is_new=keyword == "DEFINE")
        except LowerError as error:
            raise LowerError(f"{fixture.path.name}:{line}: {error}") from None
    return commands


def _with_line_numbers(text: str, line: int) -> str:
    return _LINE.sub(lambda found: "%%" if found[0] == "%%" else str(line + int("".join(found.groups("0")))), text)


def _define(text: str, defined: dict[str, str], is_new: bool) -> None:
    if (found := _DEFINITION.fullmatch(text)) is None:
        raise LowerError("a definition has the form %{NAME} = TEXT")
    if (found[1] in defined) == is_new:
        raise LowerError(f"{found[1]} is defined already; use REDEFINE" if is_new else f"{found[1]} has no DEFINE")
    defined[found[1]] = found[2]


def _with_definitions(command: str, defined: Mapping[str, str]) -> str:
    """Expands the latest definition first, so that its text may use the names defined before it."""
    for name in reversed(list(defined)):
        command = "%%".join(piece.replace(name, defined[name]) for piece in command.split("%%"))
    return command


def _with_paths(command: str, paths: Mapping[str, Path]) -> str:
    """Puts in the paths, quoted so that the shell takes each as it is, even where the line has quotes around it."""
    pieces = []
    # The quotes and brackets that are open, the innermost last.
    opened = [""]
    for found in _PIECE.finditer(command):
        piece, quote = found[0], opened[-1] if opened[-1] in ("'", '"') else ""
        if path := paths.get(piece.replace("/", "")):
            pieces.append(quote + shlex.quote(str(path)) + quote)
            continue
        # Left to the shell, these would fail for another reason than the test's, and `not` would take that as success.
        is_command = piece == "%" and not quote and _COMMAND_START.search(command, 0, found.start())
        if is_command or piece == "%{" or (piece == "%if" and "%{" in command):
            raise LowerError(f"{command[found.start() :].split()[0]} is not a substitution that ldslower knows")
        pieces.append("%" if piece == "%%" else piece)
        _follow_quotes(piece, quote, opened)
    return "".join(pieces)


def _follow_quotes(piece: str, quote: str, opened: list[str]) -> None:
    if quote == "'":
        # A backslash escapes nothing here.
        if piece.endswith("'"):
            opened.pop()
    elif piece == quote or (piece == ")" and opened[-1] in ("(", "$(")):
        opened.pop()
    elif piece == "$(" or (not quote and piece in ("'", '"', "(")):
        opened.append(piece)
