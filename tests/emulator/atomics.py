"""Read-modify-write operations, which the lanes carry out one after another."""

import operator

import numpy as np

from .operands import stored_bytes, write_loaded

OPERATIONS = {
    "add": operator.add,
    "sub": operator.sub,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "min": np.fmin,
    "max": np.fmax,
    "inc": lambda old, limit: np.where(old >= limit, 0, old + 1),
    "dec": lambda old, limit: np.where((old == 0) | (old > limit), limit, old - 1),
    "swap": lambda old, new: new,
    "cmpswap": lambda old, new, expected: np.where(old == expected, new, old),
}


def update(wave, transfer, operation, dtype, sources, target):
    """`transfer(lanes, data)` loads or stores. The old values go to the registers `target`, unless that is None."""
    for lane in wave.lanes[:, None]:
        operands = np.hstack([stored_bytes(wave, source, lane, 4 * source.count) for source in sources]).view(dtype)
        old = transfer(lane, None)
        transfer(lane, operation(old.view(dtype), *operands.T).astype(dtype).view(np.uint8))
        if target:
            write_loaded(wave, target, lane, old)
