"""The instructions that start with `ds_`: accesses to LDS, and the exchanges between lanes that use its hardware."""

import re

import numpy as np

from . import atomics
from .lanes import swizzle_sources
from .operands import bits_reader, stored_bytes, vector_writer, write_loaded
from .syntax import registers
from .waits import Queue

_ATOMIC_NAMES = {"wrxchg": "swap", "cmpst": "cmpswap"}


def decode(instruction):
    instruction.allow("offset", "offset0", "offset1")
    name = instruction.opcode.removeprefix("ds_")
    if found := re.fullmatch(r"(read|write)(2|2st64)?_([bui])(\d+)(_d16|_d16_hi)?", name):
        direction, pair, sign, width, half = found.groups()
        size, half = int(width) // 8, half and int(half == "_d16_hi")
        offsets = _offsets(instruction, pair, size)
        if direction == "read":
            return _read(instruction, offsets, size, sign == "i", half)
        return _write(instruction, offsets, size, half)
    if name in ("swizzle_b32", "bpermute_b32", "permute_b32"):
        return _exchange(instruction, name)
    if found := re.fullmatch(r"([a-z]+)(_rtn)?_([buif])(32|64)", name):
        return _atomic(instruction, *found.groups())
    return None


def _offsets(instruction, pair, size):
    if not pair:
        return [instruction.number("offset")]
    return [instruction.number(name) * size * (64 if pair == "2st64" else 1) for name in ("offset0", "offset1")]


def _address_reader(operand, offset, size):
    """HSA runs LDS in the unaligned mode, where a misaligned access is only slow."""
    read, alignment = bits_reader(operand), 16 if size == 12 else size

    def addresses(wave):
        found = read(wave)[wave.lanes].astype(np.int64)
        if ((found + offset) % alignment).any():
            wave.group.counts["unaligned LDS accesses"] += 1
        return found

    return addresses


def _read(instruction, offsets, size, is_signed, half):
    target, read = registers(instruction.operands[0]), _address_reader(instruction.operands[1], offsets[0], size)

    def execute(wave):
        addresses = read(wave)
        data = [wave.group.lds.access(wave, wave.lanes, addresses + offset, size) for offset in offsets]
        wave.loads.issue([Queue.LDS], target.numbers)
        write_loaded(wave, target, wave.lanes, np.hstack(data), is_signed, half)

    return execute


def _write(instruction, offsets, size, half):
    read = _address_reader(instruction.operands[0], offsets[0], size)
    sources = [registers(operand) for operand in instruction.operands[1:]]

    def execute(wave):
        addresses = read(wave)
        for offset, source in zip(offsets, sources, strict=True):
            data = stored_bytes(wave, source, wave.lanes, size, 2 if half else 0)
            wave.group.lds.access(wave, wave.lanes, addresses + offset, size, data)
        wave.loads.issue([Queue.LDS])

    return execute


def _exchange(instruction, name):
    """An inactive lane gives 0."""
    target, *selector, source = instruction.operands
    write, read, destination = vector_writer(target), bits_reader(source), registers(target).numbers
    byte_address = selector and bits_reader(selector[0])

    def execute(wave):
        if selector:
            others = (byte_address(wave) + instruction.number("offset")) // 4 % 64
        else:
            others = swizzle_sources(instruction.words[0] & 0xFFFF)
        if name == "permute_b32":
            values = np.zeros(64, np.uint32)
            values[others[wave.lanes]] = read(wave)[wave.lanes]
        else:
            values = np.where(wave.active[others], read(wave)[others], 0)
        wave.loads.issue([Queue.LDS], destination)
        write(wave, values, wave.active)

    return execute


def _atomic(instruction, name, returns, sign, width):
    operation = atomics.OPERATIONS.get(_ATOMIC_NAMES.get(name, name))
    operands, size, offset = list(instruction.operands), int(width) // 8, instruction.number("offset")
    target, read = registers(operands.pop(0)) if returns else None, bits_reader(operands.pop(0))
    # `ds_cmpst` takes the expected value first, unlike `global_atomic_cmpswap`.
    sources, dtype = [registers(operand) for operand in operands[::-1]], f"{sign.replace('b', 'u')}{size}"

    def execute(wave):
        addresses = read(wave).astype(np.int64) + offset

        def transfer(lanes, data):
            return wave.group.lds.access_atomically(wave, addresses[lanes], size, data)

        atomics.update(wave, transfer, operation, dtype, sources, target)
        wave.loads.issue([Queue.LDS], target.numbers if target else ())

    return operation and execute
