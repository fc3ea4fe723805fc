"""Turns the bytes of a module, text or bitcode, into text and back."""

from ldslower.errors import LowerError
from ldslower.ir import limits
from ldslower.ir.llvm import Llvm, RejectedError, without_partial_layout

STANDARD_STREAM = "-"
_BITCODE_MAGIC = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")


def display_name(path: str) -> str:
    return "<stdin>" if path == STANDARD_STREAM else path


def decode(data: bytes, llc: str | None = None) -> str:
    limits.check_size(len(data))
    if not data:
        raise LowerError("the input is empty")
    if not data.startswith(_BITCODE_MAGIC):
        return without_partial_layout(data.decode("utf-8-sig", "surrogateescape"))
    llvm = Llvm(llc=llc)
    try:
        return without_partial_layout(llvm.disassemble(data))
    except RejectedError as error:
        advice = "If it comes from a newer LLVM, name that LLVM's llc with --llc, or give the module as text."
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
