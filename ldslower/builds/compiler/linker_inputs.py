"""Finds what the files of a link are, through response files, `-l` and archives."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from ldslower.toolchain import argument_files
from ldslower.toolchain.containers.kinds import BITCODE_MAGIC, FileKind, kind_of

Code = Literal["bitcode", "machine code"]

_HEAD_SIZE = 20
_LIBRARY = re.compile(r"-l(?!to-)")


def expanded(words: Sequence[str]) -> list[str]:
    """Replaces each `@FILE` with the words in it."""
    return argument_files.expanded(words, has_ended=lambda _: False)


def with_libraries_found(words: Sequence[str]) -> Iterator[str]:
    """Replaces `-lNAME` with the path of its library, where there is one. In a folder, a shared one comes first."""
    joined: list[str] = []
    for word in words:
        joined.append(joined.pop() + word if joined[-1:] in (["-L"], ["-l"]) else word)
    folders = [word[2:] for word in joined if word.startswith("-L")]
    for word in joined:
        names = [word[3:]] if word.startswith("-l:") else [f"lib{word[2:]}.so", f"lib{word[2:]}.a"]
        paths = (str(Path(folder, name)) for folder in folders for name in names if _LIBRARY.match(word))
        yield next(filter(_head, paths), word)


def is_archive(path: str) -> bool:
    return kind_of(_head(path)) == FileKind.ARCHIVE


def is_thin_archive(path: str) -> bool:
    return kind_of(_head(path)) == FileKind.THIN_ARCHIVE


def code_in(path: str) -> set[Code]:
    """What a file is, or the members of an archive are. A word that names no such file has none."""
    heads = [_head(path)]
    if kind_of(heads[0]) == FileKind.ARCHIVE:
        from ldslower.toolchain.containers.members import members

        heads = [member.data[:_HEAD_SIZE] for member in members(FileKind.ARCHIVE, Path(path).read_bytes())]
    found: set[Code] = set()
    for head in heads:
        if head.startswith(BITCODE_MAGIC):
            found.add("bitcode")
        elif kind_of(head) == FileKind.CODE_OBJECT:
            found.add("machine code")
    return found


def _head(path: str) -> bytes:
    try:
        # Opening a pipe would wait for its writer.
        if not Path(path).is_file():
            return b""
        with Path(path).open("rb") as stream:
            return stream.read(_HEAD_SIZE)
    except OSError:
        return b""
