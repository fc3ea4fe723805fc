"""Asks LLVM: the one inside llvmlite, or the user's own llc."""

import hashlib
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ldslower.errors import LowerError
from ldslower.ir import producers
from ldslower.ir.lexer import GAP, STRING, pattern, quote
from ldslower.ir.module import Module
from ldslower.ir.types import DATA_LAYOUT, has_lds_pointers
from ldslower.toolchain import cores, portions, stopping
from ldslower.toolchain.assembly import Compiled, read_assembly

_WORKER = Path(__file__).with_name("worker.py")
_SETTING = pattern(
    rf"{GAP}(?P<setting>source_filename|target{GAP}(?:triple|(?P<layout>datalayout))){GAP}={GAP}(?P<value>{STRING})"
)
_LAYOUT = f' target datalayout = "{DATA_LAYOUT}" '
_OWN_FEATURES = pattern(r'"target-features"\s*=\s*"[^"]*')
_PLACE = re.compile(r"(?:<string>|<stdin>):(\d+):(\d+): (?:error: )?")
_NOISE = re.compile(r"^(?:LLVM (?:IR|bitcode) parsing error\n|\S*llc\S*: (?:error: )?)+", re.MULTILINE)
_CRASH_REPORT = re.compile(r"PLEASE submit a bug report|Stack dump:")
_MOST_MESSAGE_LINES = 6
_MOST_GENERATORS = 4
_EMPTY_KERNEL = "define amdgpu_kernel void @empty() { ret void }"


class RejectedError(LowerError):
    """LLVM would not read, verify or compile a module. The message is LLVM's."""


@dataclass(frozen=True)
class Llvm:
    """One LLVM and one target. Each request runs in a child process, and a refusal raises `RejectedError`."""

    triple: str = ""
    processor: str = ""
    features: str = ""
    llc: str | None = None
    is_full_lto: bool = False
    """Does it generate code as a link with full LTO does, which runs LLVM's own LDS pass twice?"""

    @property
    def description(self) -> str:
        return self.llc or "llvmlite's LLVM"

    def verify(self, text: str) -> None:
        if self.llc:
            _run([*self._llc_command(), "-stop-after=verify", "-filetype=null"], text)
        else:
            _run(_worker("verify"), _with_layout(text))

    def compile(self, text: str) -> Compiled:
        """A large module is compiled in portions. The assembly then holds only the functions, and no directives."""
        compiled = None
        # If a portion fails, the whole module is compiled, so that any error has the line numbers of the user's text.
        with suppress(LowerError):
            compiled = self._compile_in_portions(text)
        return compiled or self._compile_whole(text)

    def _compile_in_portions(self, text: str) -> Compiled | None:
        generators = min(cores.usable(), _MOST_GENERATORS)
        is_large = generators > 1 and len(text) >= 2 * portions.LEAST_CHARACTERS
        if not (divided := is_large and portions.portions_of(Module(text), generators)):
            return None
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(len(divided)) as pool:
            return portions.joined(divided, list(pool.map(self._compile_whole, (one.text for one in divided))))

    def _compile_whole(self, text: str) -> Compiled:
        if self.llc:
            output, warnings = _run(self._llc_command(), text)
        else:
            if self.features:
                # llc adds -mattr to each function's own features, where llvmlite lets those replace it.
                text = _OWN_FEATURES.sub(lambda found: found[0] + quote(f",{self.features}")[1:-1], text)
            output, warnings = _run(_worker("compile", self.triple, self.processor, self.features), _with_layout(text))
        return read_assembly(output.decode("utf-8", "surrogateescape"), warnings)

    def assemble(self, text: str) -> bytes:
        """Writes bitcode. A missing data layout is added, as no assembler infers it and LDS addresses need it."""
        text = text if has_lds_pointers(_layout(text)) else _with_layout(text)
        if not any(found["setting"] == "source_filename" for found in _settings(text)):
            # ThinLTO tells the internal names of modules apart by this, and the assembler would give all the same.
            digest = hashlib.sha256(text.encode("utf-8", "surrogateescape")).hexdigest()[:16]
            text = f'source_filename = "{digest}" {text}'
        if assembler := self._beside_llc("llvm-as"):
            return _run(assembler, text)[0]
        if not self.llc and (version := producers.older_producer(text)):
            raise LowerError(
                f"it comes from LLVM {version[0]}.{version[1]}, which may not read the bitcode that ldslower writes. "
                "Name the llc of the LLVM that is to read it with --llc, or give and take the module as text."
            )
        bitcode = _run(_worker("assemble"), text)[0]
        if self.llc:
            _check_readable(bitcode, self.llc)
        return bitcode

    def disassemble(self, bitcode: bytes) -> str:
        printed, _ = _run(self._beside_llc("llvm-dis") or _worker("disassemble"), bitcode)
        return producers.with_producer(printed.decode("utf-8", "surrogateescape"), bitcode)

    def _llc_command(self) -> list[str]:
        assert self.llc is not None
        check_llc(self.llc)
        return [self.llc, f"-mtriple={self.triple}", f"-mcpu={self.processor}", f"-mattr={self.features}", "-o", "-"]

    def _beside_llc(self, name: str) -> list[str] | None:
        """The command for a tool in llc's folder, if it is there. An older llc cannot read a newer LLVM's bitcode."""
        llc = shutil.which(self.llc) if self.llc else None
        program = shutil.which(name, path=str(Path(llc).resolve().parent)) if llc else None
        return [program, "-o", "-"] if program else None


@cache
def check_llc(path: str) -> None:
    """Tests that it compiles an empty kernel. Otherwise a program such as `true` would seem to verify any module."""
    try:
        output, _ = _run([path, "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-o", "-"], _EMPTY_KERNEL)
    except RejectedError as error:
        problem = f"an empty kernel fails in it: {str(error).splitlines()[0]}"
    else:
        if b"s_endpgm" in output:
            return
        problem = "it makes no code of an empty kernel"
    raise LowerError(f"{path} is not an llc with the AMDGPU backend; {problem}")


def _check_readable(bitcode: bytes, llc: str) -> None:
    try:
        _run([llc, "-mtriple=amdgcn-amd-amdhsa", "-stop-after=verify", "-filetype=null", "-o", "-"], bitcode)
    except RejectedError as error:
        raise LowerError(
            f"{llc} cannot read the bitcode that ldslower writes: {error}\n"
            "Put its own llvm-as and llvm-dis beside it, or give and take the module as text."
        ) from None


def _worker(*arguments: str) -> list[str]:
    # -P keeps this folder off the module path, where its files could hide modules of the same name.
    return [sys.executable, "-P", str(_WORKER), *arguments]


def _settings(text: str) -> Iterator[re.Match[str]]:
    """The file name, triple and data layout. LLVM reads them only at the top of a module."""
    end = 0
    while found := _SETTING.match(text, end):
        end = found.end()
        yield found


def triple_of(text: str) -> str:
    """Reads only the top of the module. Empty if it has no triple."""
    return next((found["value"][1:-1] for found in _settings(text) if found["setting"].endswith("triple")), "")


def _layout(text: str) -> str:
    return next((found["value"][1:-1] for found in reversed(list(_settings(text))) if found["layout"]), "")


def _with_layout(text: str) -> str:
    """Gives the module the target's data layout, as llc does and llvmlite does not. No line changes its number."""
    if _layout(text) == DATA_LAYOUT:
        return text
    # Of several layouts, the last counts.
    end = max((found.end() for found in _settings(text)), default=0)
    return text[:end] + _LAYOUT + text[end:]


def without_partial_layout(text: str) -> str:
    """Drops the data layout that LLVM prints for bitcode that has none. LDS pointers would have 64 bits in it."""
    for found in _settings(text):
        if found["layout"] and not has_lds_pointers(found["value"]):
            return text[: found.start("setting")] + text[found.end() :]
    return text


def _run(command: list[str], given: str | bytes) -> tuple[bytes, str]:
    try:
        # A pipe would take a large module a few kilobytes at a time.
        with tempfile.TemporaryFile() as stream:
            stream.write(given.encode("utf-8", "surrogateescape") if isinstance(given, str) else given)
            stream.seek(0)
            with stopping.child(command, stdin=stream, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
                output, messages = process.communicate()
    except OSError as error:
        raise LowerError(f"cannot write a temporary file for LLVM: {error.strerror}") from None
    if process.returncode != 0:
        complaint = _message(messages.decode("utf-8", "backslashreplace"), given)
        raise RejectedError(complaint or f"it ended with status {process.returncode}")
    return output, messages.decode("utf-8", "surrogateescape")


def _message(messages: str, given: str | bytes) -> str:
    """LLVM's first complaint, with the line of the input that it is about."""
    messages = _NOISE.sub("", _CRASH_REPORT.split(messages)[0]).replace(_LAYOUT, "")
    lines = [line[:300] for line in messages.splitlines() if line.strip(" ^~") and "warning: " not in line]
    lines = lines[:_MOST_MESSAGE_LINES]
    if not lines or isinstance(given, bytes):
        return "\n".join(lines)
    if _PLACE.search(lines[0]):
        return "\n".join([_PLACE.sub(r"line \1: ", lines[0]), *lines[1:2]])
    # The verifier gives no place, but it prints the instruction or the global.
    for line in lines[1:]:
        named = re.fullmatch(r"ptr(?: addrspace\(\d+\))? (@\S+)", line)
        pieces = re.split(r", align \d+|, !", line.strip())[0].split()
        wanted = re.escape(named[1]) + r"\s*[=(]" if named else r"\s*".join(map(re.escape, pieces))
        if (named or line.startswith(" ")) and (found := re.search(wanted, given)):
            lines[0] = f"line {given.count(chr(10), 0, found.start()) + 1}: {lines[0]}"
            break
    return "\n".join(lines)
