"""Turns the bytes of a module, text or bitcode, into text and back."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from ldslower.errors import LowerError
from ldslower.ir import limits
from ldslower.toolchain.containers.kinds import BITCODE_MAGIC, FileKind, kind_of
from ldslower.toolchain.llvm import Llvm, RejectedError, triple_of, without_partial_layout

if TYPE_CHECKING:
    from ldslower.toolchain.containers.search import Search

STANDARD_STREAM = "-"


def display_name(path: str) -> str:
    return "<stdin>" if path == STANDARD_STREAM else path


def device_modules(data: bytes, llc: str | None = None, read: Callable[[str], bytes] | None = None) -> "str | Search":
    """The text of a file that is a module itself, or else the modules that it holds, of which there is at least one.

    A thin archive is opened only with `read`, which gives a member's content by the path that the archive has for it.
    """
    limits.check_size(len(data))
    kind = kind_of(data)
    text = None if kind else decode(data, llc)
    if text is not None and (triple_of(text).startswith("amd") or 'section ".llvm.offloading"' not in text):
        return text
    from ldslower.toolchain.containers.members import PackedFile
    from ldslower.toolchain.containers.search import Search, refusal_after

    search = Search(partial(decode, llc=llc))
    if read and kind == FileKind.THIN_ARCHIVE:
        search.visit_thin_archive(data, read)
        if not search.modules:
            raise refusal_after(kind, search, was_opened=True)
    else:
        search.visit(PackedFile(data))
    # With nothing found, the file gets the same refusal as in every other command.
    return search if search.modules else decode(data, llc)


def decode(data: bytes, llc: str | None = None) -> str:
    limits.check_size(len(data))
    if kind := kind_of(data):
        from ldslower.toolchain.containers.search import refusal

        raise refusal(kind, data, partial(decode, llc=llc))
    if not data:
        raise LowerError("the input is empty")
    if not data.startswith(BITCODE_MAGIC):
        return without_partial_layout(data.decode("utf-8-sig", "surrogateescape"))
    llvm = Llvm(llc=llc)
    try:
        return without_partial_layout(llvm.disassemble(data))
    except RejectedError as error:
        advice = (
            "If it comes from a newer LLVM or from AMD's, name that LLVM's llc with --llc, or give the module as text."
        )
        raise LowerError(f"{llvm.description} cannot read the bitcode: {error}\n{advice}") from None


def encode(text: str, as_bitcode: bool, llc: str | None = None) -> bytes:
    if not as_bitcode:
        return text.encode("utf-8", "surrogateescape")
    llvm = Llvm(llc=llc)
    try:
        return llvm.assemble(text)
    except RejectedError as error:
        advice = "If the module comes from a newer LLVM, name that LLVM's llc with --llc, or write text with -S."
        raise LowerError(f"{llvm.description} cannot write the module as bitcode: {error}\n{advice}") from None
