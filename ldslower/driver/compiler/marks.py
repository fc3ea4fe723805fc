"""Marks the machine code that has passed through ldslower, so that a later link can point out the rest."""

import mmap
import re
import struct
from contextlib import suppress
from pathlib import Path

from ldslower.driver.compiler.build import Build

_MARK = b"LDS laid out by ldslower"
# A 64-bit ELF header for EM_AMDGPU, up to the number of its sections.
_HEADER = re.compile(rb"\x7fELF\x02\x01\x01.{9}[\x01-\x03]\x00\xe0\x00.{42}", re.DOTALL)
_SECTION_TABLE = struct.Struct("<40xQ10xHH")


def mark_object(build: Build, path: Path) -> None:
    """The section is not loaded onto the GPU, and lld carries it into the code object."""
    content = build.new_folder() / "mark"
    content.write_bytes(_MARK)
    build.run_tool("llvm-objcopy", f"--add-section=.comment.ldslower={content}", path)


def mark_assembly(path: Path) -> None:
    with path.open("ab") as stream:
        stream.write(b'\t.ident\t"' + _MARK + b'"\n')


def has_unmarked_code(path: str) -> bool:
    """Objects, archives, bundles and programs hold device code verbatim, unless it was compressed."""
    if not Path(path).is_file():
        return False
    with (
        suppress(OSError, ValueError),
        Path(path).open("rb") as stream,
        mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        for start in [found.start() for found in _HEADER.finditer(data)]:
            offset, size, count = _SECTION_TABLE.unpack_from(data, start)
            code = data[start : start + offset + size * count]
            if b".kd\0" in code and _MARK not in code:
                return True
    return False
