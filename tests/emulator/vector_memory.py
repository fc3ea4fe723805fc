"""The global, flat, scratch, buffer and image instructions, direct-to-LDS loads among them."""

import re
from functools import partial

import numpy as np

from . import atomics
from .addressing import route
from .operands import bits_of, stored_bytes, vector_writer, write_loaded
from .syntax import M0, registers
from .waits import Queue

_SIZES = {"byte": 1, "short": 2, "dword": 4, "dwordx2": 8, "dwordx3": 12, "dwordx4": 16}
_CACHE_POLICIES = ("glc", "slc", "scc", "sc0", "sc1", "nt")


def decode(instruction):
    segment, name = instruction.opcode.split("_", 1)
    if segment == "image":
        return _sample(instruction) if name == "sample" and instruction.number("dmask") in (1, 15) else None
    if name.startswith(("wb", "inv")):
        # There are no caches to write back or invalidate. llc does not count on these to raise vmcnt.
        return lambda wave: None
    instruction.allow("offset", "offen", "idxen", "lds", *_CACHE_POLICIES)
    if found := re.fullmatch(rf"(load|store)(?:_lds)?_([us]?)({'|'.join(_SIZES)})(_d16|_d16_hi)?", name):
        direction, sign, unit, half = found.groups()
        half = half and int(half == "_d16_hi")
        if direction == "store":
            return _store(instruction, _SIZES[unit], half)
        if is_load_to_registers(instruction):
            return _load(instruction, _SIZES[unit], sign == "s", half)
        return _direct_load(instruction, _SIZES[unit], sign == "s")
    if found := re.fullmatch(r"atomic_(?:([us])(?=m))?([a-z]+)(?:_(x2|f32|f64))?", name):
        return _atomic(instruction, *found.groups())
    return None


def is_load_to_registers(instruction):
    """gfx942 spells a direct-to-LDS load `global_load_lds`. Buffers and gfx90a have the modifier `lds` instead."""
    return "_load_" in instruction.opcode and "_lds_" not in instruction.opcode and "lds" not in instruction.modifiers


def _data_and_address(instruction, operands):
    """A buffer instruction names its data first, and the others name it second."""
    index = 0 if instruction.opcode.startswith("buffer") else 1
    return registers(operands[index]), operands[:index] + operands[index + 1 :]


def _load(instruction, size, is_signed, half):
    target, accesses_of = registers(instruction.operands[0]), route(instruction, instruction.operands[1:], size)

    def execute(wave):
        accesses = accesses_of(wave)
        wave.loads.issue(accesses.queues, target.numbers)
        write_loaded(wave, target, wave.lanes, accesses.transfer(wave.lanes), is_signed, half)

    return execute


def _store(instruction, size, half):
    source, address = _data_and_address(instruction, instruction.operands)
    accesses_of = route(instruction, address, size)

    def execute(wave):
        accesses = accesses_of(wave)
        accesses.transfer(wave.lanes, stored_bytes(wave, source, wave.lanes, size, 2 if half else 0))
        wave.loads.issue(accesses.queues)

    return execute


def _direct_load(instruction, size, is_signed):
    """Each lane fills a whole word, counted from M0. The instruction's offset applies to both addresses."""
    accesses_of, offset = route(instruction, instruction.operands, size), instruction.number("offset")

    def execute(wave):
        values = accesses_of(wave).transfer(wave.lanes).view(f"{'i' if is_signed else 'u'}{size}")
        addresses = (wave.scalars[M0] & 0xFFFF) + offset + 4 * wave.lanes
        finish = wave.group.lds.start_direct_load(wave, addresses, values.astype(np.uint32).view(np.uint8))
        wave.loads.issue([Queue.VECTOR_MEMORY], on_finish=finish)
        wave.group.counts["direct loads"] += 1

    return execute if size <= 4 else None


def _atomic(instruction, sign, name, suffix):
    size = 8 if suffix in ("x2", "f64") else 4
    dtype = f"{'f' if suffix in ('f32', 'f64') else 'i' if sign == 's' else 'u'}{size}"
    operation, operands = atomics.OPERATIONS.get(name), instruction.operands
    target = registers(operands[0]) if instruction.modifiers.keys() & {"glc", "sc0"} else None
    if target and not instruction.opcode.startswith("buffer"):
        operands = operands[1:]
    source, address = _data_and_address(instruction, operands)
    accesses_of = route(instruction, address, size)

    def execute(wave):
        accesses = accesses_of(wave)
        atomics.update(wave, partial(accesses.transfer, is_atomic=True), operation, dtype, [source], target)
        wave.loads.issue(accesses.queues, target.numbers[: size // 4] if target else ())

    return operation and execute


def _sample(instruction):
    """Stands in for the texture unit, whose descriptors are opaque to kernels.

    Ours holds the address, width and height of one channel of floats. Sampling is bilinear, and clamps to the edge.
    """
    target, coordinates, descriptor, _ = map(registers, instruction.operands)
    write, other_channels = vector_writer(f"v{target.first}"), np.float32([[0], [0], [1]])[: target.count - 1]

    def execute(wave):
        low, high, width, height = wave.scalars[descriptor.first : descriptor.first + 4]
        pixels = np.frombuffer(wave.group.memory.get(low | high << 32, 4 * width * height), np.float32)
        point = wave.vectors[coordinates.first : coordinates.first + 2].view(np.float32)
        point = np.clip(np.nan_to_num(point), -1e6, 1e6) - 0.5
        (x, y), (across, down) = np.floor(point).astype(int), point - np.floor(point)

        def along_row(row):
            left, right = (pixels[row.clip(0, height - 1) * width + one.clip(0, width - 1)] for one in (x, x + 1))
            return left * (1 - across) + right * across

        wave.loads.issue([Queue.VECTOR_MEMORY], target.numbers)
        write(wave, bits_of(along_row(y) * (1 - down) + along_row(y + 1) * down, "f32"), wave.active)
        wave.vectors[target.first + 1 : target.first + target.count, wave.lanes] = other_channels.view(np.uint32)

    return execute
