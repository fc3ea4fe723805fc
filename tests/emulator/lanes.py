"""The patterns in which lanes read each other's registers. Each is an array with the lane that each lane reads."""

import numpy as np

from .bits import LANES
from .faults import Unsupported

_COLUMNS, _ROW_STARTS = LANES & 15, LANES & ~15

# A lane that has no source gets -1.
_PATTERNS = {
    "row_shr": lambda count: np.where(count <= _COLUMNS, LANES - count, -1),
    "row_shl": lambda count: np.where(_COLUMNS + count < 16, LANES + count, -1),
    "row_ror": lambda count: _ROW_STARTS + (LANES - count & 15),
    "row_mirror": lambda _: LANES ^ 15,
    "row_half_mirror": lambda _: LANES ^ 7,
    "row_newbcast": lambda column: _ROW_STARTS + column,
    "row_bcast": lambda lane: _ROW_STARTS - 1 if lane == 15 else np.where(LANES >= 32, 31, -1),
    "wave_shr": lambda _: LANES - 1,
    "wave_shl": lambda _: np.where(LANES < 63, LANES + 1, -1),
    "wave_ror": lambda _: LANES - 1 & 63,
    "wave_rol": lambda _: LANES + 1 & 63,
}
DPP_MODIFIERS = (*_PATTERNS, "quad_perm", "row_mask", "bank_mask", "bound_ctrl")


def dpp_sources(instruction):
    if "quad_perm" in instruction.modifiers:
        return (LANES & ~3) + np.array(instruction.numbers("quad_perm", 0))[LANES & 3]
    for name, value in instruction.modifiers.items():
        if name in _PATTERNS:
            return _PATTERNS[name](int(value or "0", 0))
    raise Unsupported("the DPP pattern is not emulated")


def dpp_enabled(instruction, sources):
    """A function from a wave to the lanes that write. Without `bound_ctrl`, a lane needs an active source."""
    rows, banks = instruction.number("row_mask") >> LANES // 16, instruction.number("bank_mask") >> _COLUMNS // 4
    unmasked = rows & banks & 1 > 0
    if "bound_ctrl" in instruction.modifiers:
        return lambda wave: wave.active & unmasked
    return lambda wave: wave.active & unmasked & (sources >= 0) & wave.active[sources]


def swizzle_sources(pattern):
    if pattern >= 0xC000:
        raise Unsupported("the rotating and FFT swizzles are not emulated")
    if pattern >> 15:
        return (LANES & ~3) + (pattern >> 2 * (LANES & 3) & 3)
    kept, forced, flipped = (pattern >> shift & 31 for shift in (0, 5, 10))
    return LANES & 32 | (LANES & kept | forced) ^ flipped
