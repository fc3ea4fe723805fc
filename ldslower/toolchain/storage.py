"""Reads the user's files, and writes results so that either all of them appear or none."""

import os
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ldslower.errors import LowerError
from ldslower.ir import limits
from ldslower.toolchain import files, stopping
from ldslower.toolchain.files import STANDARD_STREAM

Content = bytes | str

FOLDER_MARK = "+"

_MOST_LINKS = 40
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


def module_content(text: str, path: str, as_text: bool, llc: str | None) -> Content:
    """Bitcode if the path asks for it. Text is encoded only while it is written, which saves a copy of it in memory."""
    return text if as_text or not path.lower().endswith(_BITCODE_SUFFIXES) else files.encode(text, True, llc)


def by_file_name(paths: Iterable[str]) -> dict[str, str]:
    """Each path under its file name. Namesakes get the folders in which they differ put first, as in `one+a.ll`."""
    paths = list(paths)
    namesakes = defaultdict(list)
    for path in paths:
        namesakes[Path(path).name].append(_absolute(path).parent)
    named: dict[str, str] = {}
    for path in paths:
        name = Path(path).name
        if len(namesakes[name]) > 1:
            name = FOLDER_MARK.join(_absolute(path).relative_to(os.path.commonpath(namesakes[name])).parts)
        if name not in named:
            named[name] = path
        elif _absolute(named[name]) == _absolute(path):
            raise LowerError(f"{files.display_name(path)} is given twice")
        else:
            raise LowerError(f"{named[name]} and {path} would both be called {name}; rename one of them")
    return named


def _absolute(path: str) -> Path:
    """Symbolic links are kept, since names should come from the folders that the user sees."""
    return Path(os.path.normpath(Path(path).absolute()))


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


def descriptor_of(path: str) -> int | None:
    """The descriptor that a name such as /dev/stdout stands for. Opening that name again would truncate the file."""
    place, descriptors = Path(path), os.path.realpath("/dev/fd")
    for _ in range(_MOST_LINKS):
        if place.name.isdecimal() and os.path.realpath(place.parent) == descriptors:
            return int(place.name)
        if not place.is_symlink():
            break
        place = place.parent / place.readlink()
    return None


def _is_stream(path: str) -> bool:
    if path == STANDARD_STREAM or descriptor_of(path) is not None:
        return True
    if Path(path).is_dir():
        raise LowerError(f"cannot write {path}: it is a folder")
    if path.endswith(("/", "/.")):
        raise LowerError(f"cannot write {path}: it names a folder, not a file")
    return Path(path).exists() and not Path(path).is_file()


def _write_stream(path: str, content: Content) -> None:
    if path == STANDARD_STREAM:
        for chunk in _chunks(content):
            sys.stdout.buffer.write(chunk)
        sys.stdout.buffer.flush()
    elif (descriptor := descriptor_of(path)) is not None:
        with os.fdopen(descriptor, "wb", closefd=False) as stream:
            stream.writelines(_chunks(content))
    else:
        _write(Path(path), content)


def write_all(contents: Mapping[str, Content], folder: str | None = None) -> None:
    """A file that has its content already is not touched, so that build systems see nothing to do."""
    staged: dict[Path, Path] = {}
    streams: dict[str, Content] = {}
    path = folder or ""
    try:
        if folder is not None:
            Path(folder).mkdir(parents=True, exist_ok=True)
        for index, (path, data) in enumerate(contents.items()):
            if _is_stream(path):
                streams[path] = data
            elif not (Path(path).exists() and _holds(Path(path), data)):
                target = Path(os.path.realpath(path))
                staged[target] = target.with_name(f".ldslower-{os.getpid()}-{index}.tmp")
                _write(staged[target], data)
                if target.exists():
                    shutil.copymode(target, staged[target])
        for path, data in streams.items():
            _write_stream(path, data)
        with stopping.uninterrupted():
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
