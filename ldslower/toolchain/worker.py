"""llvmlite in a child process, because LLVM ends the process on many errors.

usage: worker.py verify|compile|assemble|disassemble [TRIPLE PROCESSOR FEATURES] < input > output

It is run as a file and imports nothing of ldslower, so that it starts quickly.
"""

import os
import sys
from collections.abc import Callable

import llvmlite.binding as llvm


class Encoded:
    """Passes bytes to llvmlite, which expects a `str` and only calls `encode` on it. IR need not be UTF-8."""

    def __init__(self, data: bytes) -> None:
        self._data = data

    def encode(self, *_: str) -> bytes:
        return self._data


def _bytes_of(printing: Callable[[], str]) -> bytes:
    """What LLVM printed. llvmlite insists on UTF-8, which names need not be, but its error holds all the bytes."""
    try:
        return printing().encode()
    except UnicodeDecodeError as error:
        return error.object


def work(action: str, arguments: list[str], data: bytes) -> bytes:
    if action == "disassemble":
        return _bytes_of(llvm.parse_bitcode(data).__str__)
    module = llvm.parse_assembly(Encoded(data))
    module.verify()
    if action == "assemble":
        return bytes(module.as_bitcode())
    if action == "verify":
        return b""
    triple, processor, features = arguments
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple(triple).create_target_machine(processor, features, reloc="pic", codemodel="small")
    machine.set_asm_verbosity(True)
    module.triple = triple
    return _bytes_of(lambda: machine.emit_assembly(module))


def main() -> None:
    status = 0
    try:
        sys.stdout.buffer.write(work(sys.argv[1], sys.argv[2:], sys.stdin.buffer.read()))
    except (RuntimeError, UnicodeDecodeError) as error:
        # llvmlite fails to decode LLVM's message when the line that it quotes is not UTF-8.
        sys.stderr.buffer.write(error.object if isinstance(error, UnicodeDecodeError) else str(error).encode())
        status = 1
    sys.stdout.flush()
    sys.stderr.flush()
    # Skip the destructors, since freeing a large module takes a good part of the time that reading it did.
    os._exit(status)


if __name__ == "__main__":
    main()
