"""Tells what a file is by its first bytes."""

import re
from enum import StrEnum

BITCODE_MAGIC = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")
BUNDLE_MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"
COMPRESSED_BUNDLE_MAGIC = b"CCOB"
OFFLOAD_BINARY_MAGIC = b"\x10\xff\x10\xad"
TEXT_BUNDLE_START = b"; " + BUNDLE_MAGIC + b"__START__ "


class FileKind(StrEnum):
    """Each value completes the sentence "It is ..."."""

    CODE_OBJECT = "an AMDGPU code object"
    OBJECT = "an ELF object"
    PROGRAM = "an ELF program or shared library"
    ARCHIVE = "an archive"
    THIN_ARCHIVE = "a thin archive"
    BUNDLE = "an offload bundle"
    COMPRESSED_BUNDLE = "a compressed offload bundle"
    TEXT_BUNDLE = "an offload bundle of text"
    OFFLOAD_BINARY = "an offload binary"
    GZIP = "compressed with gzip"
    BZIP2 = "compressed with bzip2"
    XZ = "compressed with xz"
    ZSTD = "compressed with zstd"
    LZ4 = "compressed with lz4"
    ZIP = "a zip archive"
    TAR = "a tar archive"
    SPIRV = "SPIR-V"
    ASSEMBLY = "assembly"
    SOURCE = "source code"
    FOREIGN_OBJECT = "an object or a program for Windows or macOS"


# An ELF file has its type at byte 16, where 1 is an object, and its machine at byte 18, where 224 is AMDGPU.
_STARTS = {
    FileKind.CODE_OBJECT: rb"\x7fELF.{14}\xe0\0",
    FileKind.OBJECT: rb"\x7fELF.{12}(?:\x01\0|\0\x01)",
    FileKind.PROGRAM: rb"\x7fELF",
    FileKind.ARCHIVE: rb"!<arch>\n",
    FileKind.THIN_ARCHIVE: rb"!<thin>\n",
    FileKind.BUNDLE: BUNDLE_MAGIC,
    FileKind.COMPRESSED_BUNDLE: COMPRESSED_BUNDLE_MAGIC,
    FileKind.OFFLOAD_BINARY: OFFLOAD_BINARY_MAGIC,
    FileKind.GZIP: rb"\x1f\x8b",
    FileKind.BZIP2: rb"BZh\d",
    FileKind.XZ: rb"\xfd7zXZ\0",
    FileKind.ZSTD: rb"\x28\xb5\x2f\xfd",
    FileKind.LZ4: rb"\x04\x22\x4d\x18",
    FileKind.ZIP: rb"PK\x03\x04",
    FileKind.TAR: rb".{257}ustar(?:\0|  \0)",
    FileKind.SPIRV: rb"\x03\x02\x23\x07|\x07\x23\x02\x03",
    FileKind.ASSEMBLY: rb"\s*\.(?:text|file|amdgcn_target)\b",
    # IR may have comments between /* and */ too.
    FileKind.SOURCE: rb"(?:\xef\xbb\xbf|\s|/\*.*?\*/)*+(?://|# *[a-z]|(?:__global__|(?:__)?kernel|template|typedef)\b)",
    FileKind.FOREIGN_OBJECT: rb"MZ.\0|\x64\x86..|\xcf\xfa\xed\xfe|\xca\xfe\xba\xbe",
}


def kind_of(data: bytes) -> FileKind | None:
    """None for what can only be a module, as text or bitcode, or nothing that we know."""
    if data.startswith(BITCODE_MAGIC):
        return None
    # The marks of a text bundle are comments, so one with a single entry is an ordinary module.
    if data[:128].lstrip().startswith(TEXT_BUNDLE_START) and data.count(TEXT_BUNDLE_START) > 1:
        return FileKind.TEXT_BUNDLE
    # Comments are how nearly all modules start, and this spares them the compiling of the patterns.
    if data.startswith(b"; "):
        return None
    return next((kind for kind, start in _STARTS.items() if re.match(start, data, re.DOTALL)), None)
