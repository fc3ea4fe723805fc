"""Reads the user's files, and writes results so that either all of them appear or none."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ldslower.errors import LowerError
from ldslower.ir import files, limits
from ldslower.ir.files import STANDARD_STREAM

Content = bytes | str

_CHUNK = 1 << 16
_BITCODE_SUFFIXES = (".bc", ".o")


def read_bytes(path: str) -> bytes:
    try:
        if path == STANDARD_STREAM:
            return sys.stdin.buffer.read(limits.MOST_BYTES + 1)
        limits.check_size(Path(path).stat().st_size)
        with Path(path).open("rb") as stream:
            return stream.read() if Path(path).is_file() else stream.read(limits.MOST_BYTES + 1)
    except OSError as error:
        raise LowerError(f"cannot read it: {error.strerror}") from None


def read_module(path: str, llc: str | None = None) -> str:
    return files.decode(read_bytes(path), llc)


def _is_for_bitcode(path: str, as_text: bool) -> bool:
    return not as_text and path.lower().endswith(_BITCODE_SUFFIXES)


def module_bytes(text: str, path: str, as_text: bool, llc: str | None) -> bytes:
    return files.encode(text, _is_for_bitcode(path, as_text), llc)


def by_file_name(paths: Iterable[str]) -> dict[str, str]:
    named: dict[str, str] = {}
    for path in paths:
        name = Path(path).name
        if name in named:
            raise LowerError(f"{named[name]} and {path} have the same file name; rename one of them")
        named[name] = path
    return named


def module_content(text: str, path: str, as_text: bool, llc: str | None) -> Content:
    """As `module_bytes`, but text stays text until it is written, which spares a copy of it."""
    return module_bytes(text, path, as_text, llc) if _is_for_bitcode(path, as_text) else text


def _chunks(content: Content) -> Iterator[bytes]:
    for start in range(0, len(content), _CHUNK):
        chunk = content[start : start + _CHUNK]
        yield files.encode(chunk, as_bitcode=False) if isinstance(chunk, str) else chunk


def _holds(path: Path, content: Content) -> bool:
    with path.open("rb") as stream:
        return all(stream.read(len(chunk)) == chunk for chunk in _chunks(content)) and not stream.read(1)


def _write(path: Path, content: Content) -> None:
    with path.open("wb") as stream:
        stream.writelines(_chunks(content))


def write_all(contents: Mapping[str, Content], folder: str | None = None) -> None:
    """A file that has its content already is not touched, so that build systems see nothing to do."""
    staged: dict[Path, Path] = {}
    streams: dict[str, Content] = {}
    path = folder or ""
    try:
        if folder is not None:
            Path(folder).mkdir(parents=True, exist_ok=True)
        for index, (path, data) in enumerate(contents.items()):
            target = Path(path)
            if path != STANDARD_STREAM and target.is_dir():
                raise LowerError(f"cannot write {path}: it is a folder")
            if path == STANDARD_STREAM or (target.exists() and not target.is_file()):
                streams[path] = data
            elif not (target.exists() and _holds(target, data)):
                target = target.resolve()
                staged[target] = target.with_name(f".ldslower-{os.getpid()}-{index}.tmp")
                _write(staged[target], data)
                if target.exists():
                    shutil.copymode(target, staged[target])
        for path, data in streams.items():
            if path == STANDARD_STREAM:
                for chunk in _chunks(data):
                    sys.stdout.buffer.write(chunk)
                sys.stdout.buffer.flush()
            else:
                _write(Path(path), data)
        for target, temporary in staged.items():
            temporary.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise LowerError(f"cannot write {path}: {error.strerror}") from None
    finally:
        for temporary in staged.values():
            if temporary.exists():
                temporary.unlink()
