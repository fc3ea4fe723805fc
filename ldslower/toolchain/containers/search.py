"""Finds the AMDGPU modules in a container, and tells the user what to do with one."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from ldslower.errors import LowerError
from ldslower.ir import limits
from ldslower.ir.lexer import STRING, unquote
from ldslower.toolchain.containers.kinds import BITCODE_MAGIC, FileKind, kind_of
from ldslower.toolchain.containers.members import PackedFile, can_open, members, thin_members
from ldslower.toolchain.llvm import triple_of

_MOST_DEPTH = 8
_PROCESSOR = re.compile(r'"target-cpu"\s*=\s*"(gfx[^"]*)"')
_EMBEDDED = re.compile(rf'^@\S+ = [^"\n]* c({STRING}), section "\.llvm\.offloading"', re.MULTILINE)

_BUILD = "build with `ldslower cc -- COMPILER ...`"
_COMPILE = f"{_BUILD}, or give the device module, which `clang --offload-device-only -emit-llvm -c` writes"
_UNPACK = "unpack it first"
_UNBUNDLE = f"take the module out with `clang-offload-bundler --unbundle`, or {_BUILD}"
_WAYS_TO_LOWER = {
    FileKind.BUNDLE: _UNBUNDLE,
    FileKind.COMPRESSED_BUNDLE: _UNBUNDLE,
    FileKind.TEXT_BUNDLE: _UNBUNDLE,
    FileKind.ARCHIVE: f"take the modules out with `llvm-ar x`, or {_BUILD}",
    FileKind.THIN_ARCHIVE: "give it to `ldslower report` by its name, or give its members, which `llvm-ar t` lists",
    FileKind.GZIP: "unpack it first, as in `gzip -dc FILE | ldslower -`",
    FileKind.BZIP2: "unpack it first, as in `bzip2 -dc FILE | ldslower -`",
    FileKind.XZ: "unpack it first, as in `xz -dc FILE | ldslower -`",
    FileKind.ZSTD: "unpack it first, as in `zstd -dc FILE | ldslower -`",
    FileKind.LZ4: "unpack it first, as in `lz4 -dc FILE | ldslower -`",
    FileKind.ZIP: _UNPACK,
    FileKind.TAR: _UNPACK,
    FileKind.ASSEMBLY: "compile the source again, with -emit-llvm",
    FileKind.SPIRV: "compile the source for an AMDGPU processor, with -emit-llvm",
}


@dataclass(frozen=True)
class DeviceModule:
    """An AMDGPU module that was found in a file."""

    text: str
    member: str = ""
    """Its name in the archive, if it is from one."""
    target: str = ""
    """The processor, with the features that the container gives. Empty if neither it nor the module names one."""


@dataclass
class Search:
    """Goes through one file. `decode` turns a module's bytes into text."""

    decode: Callable[[bytes], str]
    stops_at_first: bool = False
    modules: list[DeviceModule] = field(default_factory=list)
    finished: list[str] = field(default_factory=list)
    """The members that have AMDGPU machine code."""
    _allowance: limits.Allowance = field(default_factory=limits.Allowance)
    _outermost: FileKind | None = None

    @property
    def unread(self) -> list[str]:
        """The members of an archive whose device code is there only as machine code."""
        read = {module.member for module in self.modules}
        return [name for name in dict.fromkeys(self.finished) if name not in read]

    def visit(self, member: PackedFile, depth: int = 0) -> None:
        """Searches one file. Its size counts against the limit; for a container, the sizes of its members count."""
        self._allowance.take(len(member.data))
        kind = kind_of(member.data)
        self._outermost = self._outermost or kind
        if kind == FileKind.CODE_OBJECT:
            self.finished.append(member.name)
        if kind is None:
            self._visit_module(member, depth)
        elif can_open(kind):
            if depth > _MOST_DEPTH:
                raise LowerError(f"it holds containers within containers, more than {_MOST_DEPTH} deep")
            self._allowance.take(-len(member.data))
            for inner in members(kind, member.data, self._allowance):
                if self.stops_at_first and self.modules:
                    return
                self.visit(PackedFile(inner.data, inner.name or member.name, inner.target or member.target), depth + 1)

    def visit_thin_archive(self, data: bytes, read: Callable[[str], bytes]) -> None:
        """Only for the user's own file: the paths in an archive that was packed into another lead nowhere."""
        self._outermost = FileKind.THIN_ARCHIVE
        for member in thin_members(data, read):
            self.visit(member, 1)

    def _visit_module(self, member: PackedFile, depth: int) -> None:
        """Archives hold other files too, such as indexes and sources, so a named member is text only if it is `.ll`."""
        is_text = member.name.endswith(".ll") or (not member.name and b"\0" not in member.data[:64])
        if not member.data.startswith(BITCODE_MAGIC) and not (is_text and member.data):
            return
        try:
            text = self.decode(member.data)
        except LowerError as error:
            raise LowerError(f"it is {self._outermost or 'a module'}, and in {member.name or 'it'}: {error}") from None
        if triple_of(text).startswith(("amdgcn", "amdgpu")) or not triple_of(text):
            processor = _PROCESSOR.search(text)
            self.modules.append(DeviceModule(text, member.name, member.target or (processor[1] if processor else "")))
            return
        # With -flto the host's side is bitcode too, and carries the device's in a string.
        for found in _EMBEDDED.finditer(text):
            self.visit(PackedFile(unquote(found[1]).encode("utf-8", "surrogateescape"), member.name), depth + 1)


def refusal(kind: FileKind, data: bytes, decode: Callable[[bytes], str]) -> LowerError:
    search = Search(decode, stops_at_first=True)
    search.visit(PackedFile(data))
    return refusal_after(kind, search, was_opened=can_open(kind))


def refusal_after(kind: FileKind, search: Search, was_opened: bool) -> LowerError:
    """Says what the file is, what it holds, and how to get a module instead."""
    way = _WAYS_TO_LOWER.get(kind, _COMPILE)
    if search.modules:
        advice = f"`ldslower report` reads the device code in it. To lower or check that, {way}"
    elif search.finished:
        advice = f"Its device code is machine code, whose LDS is laid out already. To change that, {_COMPILE}"
    elif was_opened:
        advice = f"It holds no code for AMDGPU. For a HIP or OpenMP source, {_COMPILE}"
    else:
        advice = way[0].upper() + way[1:]
    return LowerError(f"it is {kind}, not LLVM IR. {advice}.")
