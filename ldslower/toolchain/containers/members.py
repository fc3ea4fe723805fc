"""Opens one level of a container. The layouts of the offload formats are those of Clang's manual."""

import bz2
import io
import lzma
import os
import re
import shutil
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import arpy
import zstandard
from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from ldslower.errors import LowerError
from ldslower.ir.limits import Allowance
from ldslower.toolchain.containers import kinds
from ldslower.toolchain.containers.kinds import FileKind

_HOST_SECTIONS = (".hip_fatbin", ".llvm.offloading")
_DEVICE_SECTIONS = (".llvmbc", ".llvm.lto")
"""These hold a file's own code as bitcode, which on the host's side is of no use to us."""
_NEXT_BUNDLE = re.compile(kinds.BUNDLE_MAGIC + b"|" + kinds.COMPRESSED_BUNDLE_MAGIC)
_TEXT_ENTRY = re.compile(kinds.TEXT_BUNDLE_START + rb"(\S+)\s*?\n")
_AR_HEADER_SIZE = 60
_CHUNK = 1 << 10
"""The packed bytes fed in at a time. zstd and zipfile's LZMA cannot limit their output, so this keeps it to 32 MiB."""
_DAMAGE = (
    *(struct.error, ValueError, OverflowError, EOFError, OSError, RuntimeError, ELFError, arpy.ArchiveFormatError),
    *(zlib.error, lzma.LZMAError, zstandard.ZstdError, tarfile.TarError, zipfile.BadZipFile),
)


@dataclass(frozen=True)
class PackedFile:
    """What a container holds. A compressed file holds one, without a name."""

    data: bytes
    name: str = ""
    target: str = ""
    """The processor with its features, such as `gfx90a:xnack-`, where the container says."""


def can_open(kind: FileKind) -> bool:
    return kind in _OPENERS or kind in _UNPACKERS


def members(kind: FileKind, data: bytes, allowance: Allowance | None = None) -> Iterator[PackedFile]:
    """Refuses a member that would unpack to more than the allowance. The caller must deduct each member's size."""
    try:
        yield from _UNPACKERS[kind](data, allowance or Allowance()) if kind in _UNPACKERS else _OPENERS[kind](data)
    except _DAMAGE as error:
        raise LowerError(f"it is {kind}, but damaged or cut short ({error})") from None


def _slice(data: bytes, start: int, size: int) -> bytes:
    if start + size > len(data):
        raise EOFError("an entry lies past the end")
    return data[start : start + size]


def _sections(names: tuple[str, ...], data: bytes) -> Iterator[PackedFile]:
    for section in ELFFile(io.BytesIO(data)).iter_sections():
        entry = section.name.removeprefix(kinds.BUNDLE_MAGIC.decode())
        if entry != section.name:
            yield from _bundle_entry(entry, _slice(data, section["sh_offset"], section["sh_size"]))
        elif section.name in names and section["sh_type"] != "SHT_NOBITS":
            yield PackedFile(_slice(data, section["sh_offset"], section["sh_size"]))


def _archived(data: bytes) -> Iterator[PackedFile]:
    for member in arpy.Archive(fileobj=io.BytesIO(data)):
        yield PackedFile(member.read(), os.fsdecode(member.header.name).rstrip("\0"))


def thin_members(data: bytes, read: Callable[[str], bytes]) -> Iterator[PackedFile]:
    """A thin archive holds only the paths of its members, in its table of long names. `read` is given each of them."""
    names, position, seen = b"", len(b"!<thin>\n"), set[str]()
    try:
        while position < len(data):
            header = _slice(data, position, _AR_HEADER_SIZE)
            name, size = header[:16].rstrip(), int(header[48:58])
            position += _AR_HEADER_SIZE
            if name in (b"/", b"/SYM64/", b"//") and size >= 0:
                names = _slice(data, position, size) if name == b"//" else names
                position += size + size % 2
            elif found := re.match(rb"/(\d+)", name):
                start = int(found[1])
                path = os.fsdecode(names[start : names.index(b"/\n", start)])
                # GNU ar lists an ordinary archive once for each of its members.
                if path not in seen:
                    seen.add(path)
                    yield PackedFile(read(path), path)
            else:
                raise ValueError("a member has no path")
    except _DAMAGE as error:
        raise LowerError(f"it is {FileKind.THIN_ARCHIVE}, but damaged or cut short ({error})") from None


def _zipped(data: bytes, allowance: Allowance) -> Iterator[PackedFile]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        allowance.check(sum(entry.file_size for entry in archive.infolist()))
        for entry in archive.infolist():
            is_bzip2 = entry.compress_type == zipfile.ZIP_BZIP2
            if is_bzip2:
                # zipfile would unpack it without a bound, so it is taken out as it is. It has checksums of its own.
                entry.compress_type, entry.file_size = zipfile.ZIP_STORED, entry.compress_size
                del entry.CRC
            # zipfile stops at the size in the directory, but only between two reads.
            with archive.open(entry) as stream, io.BytesIO() as whole:
                shutil.copyfileobj(stream, whole, _CHUNK)
                content = whole.getvalue()
            yield PackedFile(
                _unpacked(bz2.BZ2Decompressor, content, allowance) if is_bzip2 else content, entry.filename
            )


def _tarred(data: bytes, allowance: Allowance) -> Iterator[PackedFile]:
    """It needs the allowance too, since a sparse member is larger than its bytes in the archive."""
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
        entries = [entry for entry in archive if entry.isfile()]
        allowance.check(sum(abs(entry.size) for entry in entries))
        for entry in entries:
            if stream := archive.extractfile(entry):
                yield PackedFile(stream.read(), entry.name)


def _bundle_entry(entry: str, data: bytes) -> Iterator[PackedFile]:
    """An entry is named as in `hip-amdgcn-amd-amdhsa--gfx90a:xnack-`. Those for other machines are left out."""
    if re.search(r"amdgcn-|amdgpu", entry):
        target = re.search(r"gfx.*", entry)
        yield PackedFile(data, target=target[0] if target else "")


def _bundles(data: bytes, allowance: Allowance) -> Iterator[PackedFile]:
    """A linker puts the bundles of its inputs one after another, with padding between them."""
    end = 0
    while found := _NEXT_BUNDLE.search(data, end):
        if found[0] == kinds.BUNDLE_MAGIC:
            end = yield from _bundle(data, found.start())
        else:
            unpacked, end = _compressed_bundle(data, found.start(), allowance)
            yield PackedFile(unpacked)


def _bundle(data: bytes, start: int) -> Generator[PackedFile, None, int]:
    """Yields the entries, and returns where the bundle ends."""
    (count,) = struct.unpack_from("<Q", data, start + len(kinds.BUNDLE_MAGIC))
    end = position = start + len(kinds.BUNDLE_MAGIC) + 8
    for _ in range(count):
        offset, size, length = struct.unpack_from("<QQQ", data, position)
        yield from _bundle_entry(_slice(data, position + 24, length).decode(), _slice(data, start + offset, size))
        position += 24 + length
        end = max(end, position, start + offset + size)
    return end


def _compressed_bundle(data: bytes, start: int, allowance: Allowance) -> tuple[bytes, int]:
    version, method = struct.unpack_from("<HH", data, start + 4)
    # The versions differ only in the sizes that their headers give, which we do not need.
    header_sizes = {1: 20, 2: 24, 3: 32}
    methods: dict[int, Callable[[], Any]] = {0: zlib.decompressobj, 1: _Zstd}
    if version not in header_sizes or method not in methods:
        raise LowerError(f"it is a compressed offload bundle of version {version}, which this ldslower cannot open")
    unpacked = io.BytesIO()
    end = _stream(methods[method], data, start + header_sizes[version], unpacked, allowance)
    return unpacked.getvalue(), end


def _text_entries(data: bytes) -> Iterator[PackedFile]:
    _, *pieces = _TEXT_ENTRY.split(data)
    for entry, text in zip(pieces[::2], pieces[1::2], strict=True):
        yield from _bundle_entry(entry.decode(), text)


def _offload_images(data: bytes) -> Iterator[PackedFile]:
    start = 0
    while start >= 0:
        version, size, entry = struct.unpack_from("<IQQ", data, start + 4)
        if version != 1:
            raise LowerError(f"it is an offload binary of version {version}, which this ldslower cannot open")
        binary = _slice(data, start, size)
        table, count, offset, image_size = struct.unpack_from("<QQQQ", binary, entry + 8)
        pairs = struct.iter_unpack("<QQ", _slice(binary, table, 16 * count))
        strings = {_string(binary, key): _string(binary, value) for key, value in pairs}
        yield from _bundle_entry(f"{strings.get('triple')}-{strings.get('arch')}", _slice(binary, offset, image_size))
        start = data.find(kinds.OFFLOAD_BINARY_MAGIC, start + size)


def _string(data: bytes, start: int) -> str:
    return data[start : data.index(b"\0", start)].decode()


class _Zstd:
    """Gives zstd's decompressor the interface of the others. Its stream reader would not notice truncated input."""

    def __init__(self) -> None:
        self._state = zstandard.ZstdDecompressor().decompressobj()

    def decompress(self, data: bytes, max_length: int) -> bytes:
        return self._state.decompress(data)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._state, name)


def _stream(decompressor: Callable[[], Any], data: bytes, position: int, into: io.BytesIO, allowance: Allowance) -> int:
    """Unpacks one compressed stream, and returns where it ends."""
    state = decompressor()
    while not state.eof:
        chunk = data[position : position + _CHUNK]
        if not chunk:
            raise EOFError("the compressed data end too soon")
        piece = state.decompress(chunk, allowance.left - into.tell() + 1)
        allowance.check(into.tell() + len(piece))
        into.write(piece)
        position += len(chunk)
    return position - len(state.unused_data)


def _unpacked(decompressor: Callable[[], Any], data: bytes, allowance: Allowance) -> bytes:
    """Parallel compressors write several streams in a row, and tapes pad with zeros.

    `bz2.open` and `lzma.open` would drop a later stream that is damaged, without a word.
    """
    whole, position, end = io.BytesIO(), 0, len(data.rstrip(b"\0"))
    while position < end:
        position = _stream(decompressor, data, position, whole, allowance)
    return whole.getvalue()


def _compressed(decompressor: Callable[[], Any], data: bytes, allowance: Allowance) -> Iterator[PackedFile]:
    yield PackedFile(_unpacked(decompressor, data, allowance))


_OPENERS: dict[FileKind, Callable[[bytes], Iterator[PackedFile]]] = {
    FileKind.CODE_OBJECT: partial(_sections, _DEVICE_SECTIONS),
    FileKind.OBJECT: partial(_sections, _HOST_SECTIONS),
    FileKind.PROGRAM: partial(_sections, _HOST_SECTIONS),
    FileKind.ARCHIVE: _archived,
    FileKind.TEXT_BUNDLE: _text_entries,
    FileKind.OFFLOAD_BINARY: _offload_images,
}
_UNPACKERS: dict[FileKind, Callable[[bytes, Allowance], Iterator[PackedFile]]] = {
    FileKind.ZIP: _zipped,
    FileKind.TAR: _tarred,
    FileKind.BUNDLE: _bundles,
    FileKind.COMPRESSED_BUNDLE: _bundles,
    FileKind.GZIP: partial(_compressed, partial(zlib.decompressobj, wbits=16 + zlib.MAX_WBITS)),
    FileKind.BZIP2: partial(_compressed, bz2.BZ2Decompressor),
    FileKind.XZ: partial(_compressed, lzma.LZMADecompressor),
    FileKind.ZSTD: partial(_compressed, _Zstd),
}
"""The openers whose members can be larger than their container."""
