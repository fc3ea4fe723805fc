"""The counters of a wave's unfinished memory operations, and how `s_waitcnt` encodes them."""

from typing import Literal

from ldslower.amdgpu.target import Processor

Counter = Literal["vmcnt", "lgkmcnt", "asynccnt"]
"""They count accesses to global memory with direct loads, accesses to LDS, and the copies of gfx1250."""

WAITS_FOR_ONE: dict[str, Counter] = {
    "s_wait_asynccnt": "asynccnt",
    **dict.fromkeys(("s_wait_dscnt", "s_wait_loadcnt_dscnt", "s_wait_storecnt_dscnt"), "lgkmcnt"),
}
"""The waits of gfx12, where `dscnt` takes the place of `lgkmcnt`. The count is in their low six bits."""

MOST_VMCNT = 63
"""A wait for this count waits for nothing."""
_EXPCNT_BITS, _LGKMCNT_BITS = 0x70, 0x3F00
"""With all its bits set, a wait leaves a counter alone."""


def vmcnt_of(immediate: int) -> int:
    """On gfx9 and gfx10, which have direct loads."""
    return immediate & 0xF | (immediate >> 14 & 3) << 4


def counts_of(immediate: int, generation: int) -> dict[Counter, int]:
    """What an `s_waitcnt` leaves unfinished, for each counter that it waits on."""
    most_lgkmcnt = 0xF if generation < 10 else 0x3F
    vmcnt = vmcnt_of(immediate) if generation < 11 else immediate >> 10 & MOST_VMCNT
    lgkmcnt = immediate >> (8 if generation < 11 else 4) & most_lgkmcnt
    counts: dict[Counter, int] = {"vmcnt": vmcnt, "lgkmcnt": lgkmcnt}
    return {name: count for name, count in counts.items() if count < (MOST_VMCNT if name == "vmcnt" else most_lgkmcnt)}


def counts_waited_by(mnemonic: str, immediate: int, generation: int) -> dict[Counter, int]:
    """As `counts_of`, but for any instruction."""
    if mnemonic == "s_waitcnt":
        return counts_of(immediate, generation)
    return {WAITS_FOR_ONE[mnemonic]: immediate & 0x3F} if mnemonic in WAITS_FOR_ONE else {}


def waits_at_barriers(processor: Processor) -> bool:
    """Does llc wait for all counters before each barrier? It does before gfx90a, the first with 8 waves on a unit."""
    return processor.generation < 10 and processor.most_waves > 8


def wait_operand(vmcnt: int, for_lds: bool) -> int:
    """The operand of an `s_waitcnt` that waits until at most `vmcnt` loads are left, and with `for_lds` for LDS too."""
    return _EXPCNT_BITS | (0 if for_lds else _LGKMCNT_BITS) | vmcnt & 0xF | vmcnt >> 4 << 14
