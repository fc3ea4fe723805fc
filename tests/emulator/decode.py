"""Turns each instruction into a function of a wave, when it is first reached."""

from typing import NamedTuple

from . import data_share, scalar, vector, vector_memory
from .faults import Trap, Unsupported
from .memory import BASE
from .syntax import mentioned, parse

_FAMILIES = {"s": scalar, "v": vector, "ds": data_share}
_FAMILIES |= dict.fromkeys(("global", "flat", "scratch", "buffer", "image"), vector_memory)


class Decoded(NamedTuple):
    execute: object  # takes the wave, and returns None or a `Stop`
    registers: frozenset  # those on which no load may be outstanding
    next_address: int


class Decoder(dict):
    """Maps an address to its `Decoded` instruction."""

    def __init__(self, listing):
        self._listing = listing

    def __missing__(self, address):
        if address not in self._listing:
            raise Trap("a jump leads to no instruction")
        instruction = parse(*self._listing[address], address)
        family = _FAMILIES.get(instruction.opcode.split("_")[0])
        execute = family and family.decode(instruction)
        if not execute:
            raise Unsupported("the instruction is not emulated")
        self[address] = Decoded(execute, _guarded_registers(instruction, family), instruction.next_address)
        return self[address]

    def describe(self, wave):
        text, _ = self._listing.get(wave.address, ("?", ""))
        return f"in wave {wave.number} at {wave.address - BASE:#x}: {text}"


def _guarded_registers(instruction, family):
    """A vector load may follow another into the same register, so `Outstanding.issue` judges its destination."""
    operands = instruction.operands
    if family is vector_memory and vector_memory.is_load_to_registers(instruction):
        operands = operands[1:]
    if family is data_share and instruction.opcode.startswith("ds_read"):
        operands = operands[1:]
    if "vcc" in instruction.opcode or "div_fmas" in instruction.opcode:
        operands = (*operands, "vcc")
    return frozenset(mentioned(operands))
