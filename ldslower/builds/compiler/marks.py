"""Marks the machine code that has passed through ldslower, so that a later link can point out the rest."""

import mmap
import os
import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ldslower.builds.compiler.build import Build
from ldslower.errors import LowerError
from ldslower.toolchain.containers.kinds import FileKind

_ELF = b"\x7fELF"
_MARK = b"LDS laid out by ldslower"
# A 64-bit ELF header for EM_AMDGPU, up to the number of its sections.
_HEADER = re.compile(rb"\x7fELF\x02\x01\x01.{9}[\x01-\x03]\x00\xe0\x00.{42}", re.DOTALL)
# The header of a compressed bundle has a version, a method and the size, which has 64 bits since version 3.
_COMPRESSED = re.compile(rb"CCOB(?:\x02\0[\0\x01]\0(.{4})|\x03\0[\0\x01]\0(.{8}))", re.DOTALL)
_SECTION_TABLE = struct.Struct("<40xQ10xHH")


def mark(build: Build, path: str) -> None:
    """Marks an object file or assembly. The section is not loaded onto the GPU, and lld carries it along."""
    if path == "-" or not Path(path).is_file():
        return
    with Path(path).open("r+b") as stream:
        if stream.read(len(_ELF)) != _ELF:
            stream.seek(0, os.SEEK_END)
            stream.write(b'\t.ident\t"' + _MARK + b'"\n')
            return
    content = build.new_folder() / "mark"
    content.write_bytes(_MARK)
    # llvm-objcopy replaces the name that it is given, which must not be a link such as /dev/stdout.
    build.run_tool("llvm-objcopy", f"--add-section=.comment.ldslower={content}", Path(path).resolve())


def has_unmarked_code(path: str) -> bool:
    """A program can be far larger than its device code, so the file is searched in place instead of being parsed."""
    with suppress(OSError, ValueError):
        if Path(path).is_file():
            with Path(path).open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
                return _holds_unmarked_code(data) or any(map(_holds_unmarked_code, _decompressed(data)))
    return False


def _holds_unmarked_code(data: mmap.mmap | bytes) -> bool:
    for start in [found.start() for found in _HEADER.finditer(data)]:
        # LLVM writes the table of sections last. Only code with a kernel has a symbol that ends in `.kd`.
        offset, size, count = _SECTION_TABLE.unpack_from(data, start)
        code = data[start : start + offset + size * count]
        if b".kd\0" in code and _MARK not in code:
            return True
    return False


def _decompressed(data: mmap.mmap) -> Iterator[bytes]:
    for start, size in [(found.start(), found[1] or found[2]) for found in _COMPRESSED.finditer(data)]:
        from ldslower.toolchain.containers.members import members

        # The bytes may only look like a bundle.
        with suppress(LowerError):
            bundle = data[start : start + int.from_bytes(size, "little")]
            yield from (member.data for member in members(FileKind.COMPRESSED_BUNDLE, bundle))
