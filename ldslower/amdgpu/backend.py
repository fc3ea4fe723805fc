"""The LLVM that a run uses, and its verdict on an input that one of our passes fails on."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

from ldslower.amdgpu.target import Machine
from ldslower.errors import LowerError, ReadError
from ldslower.ir import limits
from ldslower.options import Options
from ldslower.toolchain.llvm import Llvm, RejectedError

STUMBLES = (ReadError, LookupError, AssertionError, AttributeError, ValueError, ArithmeticError, StopIteration)

OUR_FAULT = "This is a fault in ldslower; nothing was written."


@dataclass(frozen=True, kw_only=True)
class OptionsWithLlvm(Options):
    """The options of a run that brings its own code generator, as a compiler's does."""

    llvm: Llvm


def llvm_for(machine: Machine, options: Options) -> Llvm:
    if isinstance(options, OptionsWithLlvm):
        return options.llvm
    return Llvm(machine.triple, machine.processor, machine.features, options.llc)


def explaining(text: str, options: Options) -> AbstractContextManager[None]:
    return explaining_all({"": text}, options)


@contextmanager
def explaining_all(texts: Mapping[str, str], options: Options) -> Iterator[None]:
    """Our passes take their input to be valid. When one of them stumbles, LLVM is asked whether it is."""
    try:
        yield
    except RecursionError:
        raise limits.too_deep() from None
    except STUMBLES as error:
        for name, text in texts.items():
            try:
                llvm_for(Machine(), options).verify(text.removeprefix("\ufeff"))
            except RejectedError as rejection:
                raise LowerError(f"{name}: {rejection}" if name else str(rejection)) from None
        for name, text in texts.items():
            # LLVM takes a NUL for a space, but no tool writes one: the file is damaged.
            if isinstance(error, ReadError) and "\0" in text:
                line = text.count("\n", 0, text.index("\0")) + 1
                raise LowerError(f"{name}: " * bool(name) + f"line {line}: there is a NUL byte; remove it") from None
        raise LowerError(f"LLVM accepts the input, but ldslower failed on it: {error!r}. {OUR_FAULT}") from error
