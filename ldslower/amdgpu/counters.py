"""`vmcnt`, the counter of a wave's unfinished memory operations, as gfx9 and gfx10 encode it in `s_waitcnt`."""

MOST_VMCNT = 63
"""A wait for this count waits for nothing."""
_EXPCNT_BITS, _LGKMCNT_BITS = 0x70, 0x3F00
"""With all its bits set, a wait leaves a counter alone."""


def vmcnt_of(immediate: int) -> int:
    return immediate & 0xF | (immediate >> 14 & 3) << 4


def wait_operand(vmcnt: int, for_lds: bool) -> int:
    """The operand of an `s_waitcnt` that waits until at most `vmcnt` loads are left, and with `for_lds` for LDS too."""
    return _EXPCNT_BITS | (0 if for_lds else _LGKMCNT_BITS) | vmcnt & 0xF | vmcnt >> 4 << 14
