"""Finds what the files of a link are, through response files, `-l` and archives."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from ldslower.driver import argument_files

Kind = Literal["bitcode", "elf"]

_BITCODE = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")
_ARCHIVE = b"!<arch>\n"
_THIN_ARCHIVE = b"!<thin>\n"
_ELF = b"\x7fELF"
_MEMBER_HEADER = 60


def expanded(words: Sequence[str]) -> list[str]:
    """Replaces each `@FILE` with the words in it."""
    return argument_files.expanded(words, has_ended=lambda _: False)


def with_libraries_found(words: Sequence[str]) -> Iterator[str]:
    """Replaces `-lNAME` with the path of its archive, where there is one."""
    joined: list[str] = []
    for word in words:
        joined.append(joined.pop() + word if joined[-1:] in (["-L"], ["-l"]) else word)
    folders = [word[2:] for word in joined if word.startswith("-L")]
    for word in joined:
        name = word[3:] if word.startswith("-l:") else f"lib{word[2:]}.a"
        paths = (str(Path(folder, name)) for folder in folders if word.startswith("-l"))
        yield next(filter(_head, paths), word)


def is_thin_archive(path: str) -> bool:
    return _head(path) == _THIN_ARCHIVE


def kinds_in(path: str) -> set[Kind]:
    """What a file is, or the members of an archive are. A word that names no such file has no kind."""
    head = _head(path)
    heads = list(_member_heads(path)) if head == _ARCHIVE else [head]
    return {"elf" if head.startswith(_ELF) else "bitcode" for head in heads if head.startswith((_ELF, *_BITCODE))}


def _head(path: str) -> bytes:
    try:
        # Opening a pipe would wait for its writer.
        if not Path(path).is_file():
            return b""
        with Path(path).open("rb") as stream:
            return stream.read(len(_ARCHIVE))
    except OSError:
        return b""


def _member_heads(path: str) -> Iterator[bytes]:
    with Path(path).open("rb") as stream:
        start = len(_ARCHIVE)
        while stream.seek(start) and (size := stream.read(_MEMBER_HEADER)[48:58].strip()).isdigit():
            yield stream.read(len(_ELF))
            start += _MEMBER_HEADER + int(size) + int(size) % 2
