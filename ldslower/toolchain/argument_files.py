"""`@FILE` on the command line stands for the arguments in FILE, by the rules of LLVM's tools."""

import codecs
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from ldslower.errors import LowerError

# Unlike in a shell, a backslash takes the next character as it is inside both kinds of quotes, and # is no comment.
_QUOTED = r""" "(?:\\.|[^"\\])*+" | '(?:\\.|[^'\\])*+' """
_WORD = re.compile(rf"""(?: \\.? | {_QUOTED} | [^ \t\r\n"'\\] )++ | (?P<unclosed>["'])""", re.VERBOSE | re.DOTALL)
_PIECE = re.compile(rf"\\(?P<escaped>.) | (?P<quoted>{_QUOTED})", re.VERBOSE | re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_MOST_BYTES = 1 << 26
_MOST_FILES = 10_000


def expanded(arguments: Sequence[str], has_ended: Callable[[list[str]], bool]) -> list[str]:
    """An `@NAME` stays as it is if there is no such file, after `--`, or once `has_ended` holds of the words before."""
    words: list[str] = []
    # Each word that is still to come has with it the files that it is nested in.
    pending: list[tuple[str, tuple[str, ...]]] = [(argument, ()) for argument in reversed(arguments)]
    count = 0
    while pending:
        word, parents = pending[-1]
        # Unlike `Path.exists`, this takes a name that is too long for a file as no file.
        is_file = word.startswith("@") and os.path.exists(word[1:])  # noqa: PTH110
        if word == "--" or (is_file and has_ended(words)):
            break
        pending.pop()
        if not is_file:
            words.append(word)
            continue
        chain = (*parents, word)
        if any(os.path.realpath(parent[1:]) == os.path.realpath(word[1:]) for parent in parents):
            raise LowerError(f"a file of arguments includes itself: {' -> '.join(chain)}")
        if (count := count + 1) > _MOST_FILES:
            raise LowerError(f"{chain[0]}: it includes more than {_MOST_FILES} files of arguments")
        pending += [(inner, chain) for inner in reversed(_read(word[1:]))]
    return words + [word for word, _ in reversed(pending)]


def _read(path: str) -> list[str]:
    try:
        with Path(path).open("rb") as stream:
            data = stream.read(_MOST_BYTES + 1)
        # LLVM takes UTF-16 by its byte order mark, as PowerShell writes it.
        is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = data.decode("utf-16" if is_wide else "utf-8-sig", "surrogateescape")
    except (OSError, UnicodeError) as error:
        raise LowerError(f"@{path}: cannot read it: {getattr(error, 'strerror', error)}") from None
    if len(data) > _MOST_BYTES or "\0" in text:
        raise LowerError(f"@{path}: it is not a file of arguments, which is text in UTF-8 of at most 64 MiB")
    words = []
    for found in _WORD.finditer(text):
        if found["unclosed"]:
            line = len(text[: found.end()].splitlines())
            raise LowerError(f"@{path}: line {line}: this {found[0]} is never closed")
        words.append(_PIECE.sub(_unquoted, found[0]))
    return words


def _unquoted(piece: re.Match[str]) -> str:
    return piece["escaped"] or _ESCAPE.sub(r"\1", piece["quoted"][1:-1])
