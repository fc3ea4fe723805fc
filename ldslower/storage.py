"""Reads the user's files, and writes results so that either all of them appear or none."""

import os
import shutil
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from ldslower.errors import LowerError
from ldslower.ir import files, limits

STANDARD_STREAM = "-"
_BITCODE_SUFFIXES = (".bc", ".o")


def display_name(path: str) -> str:
    return "<stdin>" if path == STANDARD_STREAM else path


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


def module_bytes(text: str, path: str, as_text: bool, llc: str | None) -> bytes:
    return files.encode(text, not as_text and path.lower().endswith(_BITCODE_SUFFIXES), llc)


def by_file_name(paths: Iterable[str]) -> dict[str, str]:
    named: dict[str, str] = {}
    for path in paths:
        name = Path(path).name
        if name in named:
            raise LowerError(f"{named[name]} and {path} have the same file name; rename one of them")
        named[name] = path
    return named


def write_all(contents: Mapping[str, bytes], folder: str | None = None) -> None:
    """A file that has its content already is not touched, so that build systems see nothing to do."""
    staged: dict[Path, Path] = {}
    streams: dict[str, bytes] = {}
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
            elif not (target.exists() and target.stat().st_size == len(data) and target.read_bytes() == data):
                target = target.resolve()
                staged[target] = target.with_name(f".ldslower-{os.getpid()}-{index}.tmp")
                staged[target].write_bytes(data)
                if target.exists():
                    shutil.copymode(target, staged[target])
        for path, data in streams.items():
            if path == STANDARD_STREAM:
                sys.stdout.buffer.write(data)
                sys.stdout.buffer.flush()
            else:
                Path(path).write_bytes(data)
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
