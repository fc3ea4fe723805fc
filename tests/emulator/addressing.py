"""Where the lanes of a vector memory instruction lead.

`route` gives a function from a wave to its `Accesses`. That computes the addresses first, since a load may overwrite
the registers that hold them.
"""

from typing import NamedTuple

import numpy as np

from .bits import LOW_32, signed
from .faults import Unsupported
from .memory import PRIVATE_APERTURE, SHARED_APERTURE, access_scratch
from .operands import bits_reader, scalar_reader
from .syntax import registers
from .waits import Queue

_GLOBAL, _SCRATCH, _LDS, _NOWHERE = range(4)
_NAMES = ("global", "scratch", "lds")


class Accesses(NamedTuple):
    """An address and a memory for each of the 64 lanes."""

    wave: object
    addresses: np.ndarray
    memories: np.ndarray
    size: int
    is_flat: bool = False

    def transfer(self, lanes, data=None, is_atomic=False):
        """Loads, or stores `data`. A lane that a buffer's bounds check rejects loads 0 and stores nothing."""
        wave, size, memories = self.wave, self.size, self.memories[lanes]
        loaded = np.zeros((len(lanes), size), np.uint8)
        for memory in sorted(set(memories.tolist()) - {_NOWHERE}):
            chosen = memories == memory
            addresses, part = self.addresses[lanes[chosen]], None if data is None else data[chosen]
            if self.is_flat:
                wave.group.counts[f"flat to {_NAMES[memory]}"] += 1
            if memory == _GLOBAL:
                loaded[chosen] = wave.group.memory.access(addresses, size, part)
            elif memory == _SCRATCH:
                loaded[chosen] = access_scratch(wave, lanes[chosen], addresses, size, part)
            elif is_atomic:
                loaded[chosen] = wave.group.lds.access_atomically(wave, addresses, size, part)
            else:
                loaded[chosen] = wave.group.lds.access(wave, lanes[chosen], addresses, size, part)
        return loaded

    @property
    def queues(self):
        if not self.is_flat:
            return [Queue.VECTOR_MEMORY]
        is_lds = self.memories[self.wave.lanes] == _LDS
        return [Queue.FLAT_TO_LDS] * bool(is_lds.any()) + [Queue.FLAT_TO_MEMORY] * (not is_lds.all())


def route(instruction, operands, size):
    """`operands` are those that make the address: the vector one first, and then the scalar ones."""
    segment, offset = instruction.opcode.split("_")[0], instruction.number("offset")
    if segment == "buffer":
        return _through_buffer(instruction, operands, size)
    vector, scalar = (*operands, "off")[:2]
    is_wide = vector != "off" and registers(vector).count == 2
    varying = bits_reader(vector.replace("off", "0"), "b64" if is_wide else "b32")
    uniform = scalar_reader(scalar.replace("off", "0"))
    everywhere = np.full(64, _SCRATCH if segment == "scratch" else _GLOBAL)

    def accesses(wave):
        base = varying(wave).astype(np.int64)
        if segment != "flat":
            return Accesses(wave, base + signed(uniform(wave), 64) + offset, everywhere, size)
        # The hardware picks the aperture before it adds the offset.
        memories = np.select([base >> 32 == SHARED_APERTURE, base >> 32 == PRIVATE_APERTURE], [_LDS, _SCRATCH], _GLOBAL)
        return Accesses(wave, base + offset, memories, size, is_flat=True)

    return accesses


def _through_buffer(instruction, operands, size):
    vector, resource, uniform = registers(operands[0]), registers(operands[1]), scalar_reader(operands[2])
    has_index, has_offset = "idxen" in instruction.modifiers, "offen" in instruction.modifiers

    def accesses(wave):
        low, high, records, flags = wave.scalars[resource.first : resource.first + 4]
        offsets = np.full(64, instruction.number("offset"))
        if has_offset:
            offsets = offsets + wave.vectors[vector.first + has_index] & LOW_32
        if flags >> 23 & 1:
            # This is scratch. Its scalar offsets count the bytes of all 64 lanes.
            return Accesses(wave, offsets + (signed(uniform(wave)) + low) // 64, np.full(64, _SCRATCH), size)
        if high >> 31:
            raise Unsupported("swizzled buffers are not emulated")
        stride = high >> 16 & 0x3FFF
        indices = wave.vectors[vector.first].astype(np.int64) if has_index else 0
        is_inside = indices < records if has_index and stride else offsets + size <= records * (stride or 1)
        addresses = (low | (high & 0xFFFF) << 32) + uniform(wave) + indices * stride + offsets
        return Accesses(wave, addresses, np.where(is_inside, _GLOBAL, _NOWHERE), size)

    return accesses
