"""Lane masks and two's complement."""

import numpy as np

LOW_32, LOW_64 = 2**32 - 1, 2**64 - 1
LANES = np.arange(64)


def lanes_of(mask):
    """A boolean for each lane."""
    return np.unpackbits(np.frombuffer(mask.to_bytes(8, "little"), np.uint8), bitorder="little").view(bool)


def mask_of(lanes):
    return int.from_bytes(np.packbits(lanes, bitorder="little").tobytes(), "little")


def signed(value, width=32):
    value &= (1 << width) - 1
    return value - (1 << width) if value >> width - 1 else value
