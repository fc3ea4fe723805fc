"""The banks of LDS, and the widths in which llc accesses it. docs/lint.md has the sources, and says what is assumed.

A bank is 4 bytes wide. The lanes of a wave are served in *phases*, each a fixed set of lanes. A phase takes as many
cycles as its busiest bank has distinct words to give or take, so the ideal is one cycle for each phase.
"""

from dataclasses import dataclass
from functools import cache

from ldslower.amdgpu.target import BANK_BYTES, processor_named

WIDEST_ACCESS = 16
MOST_PHASES = 8
_LANES = range(64)
_MEASURED = "gfx942", "gfx950", "gfx1100", "gfx1201"

# The phase of each four adjacent lanes of a half wave, in a read of 16 bytes.
_INTERLEAVED = (0, 1, 2, 3, 1, 0, 3, 2)
_INTERLEAVED_GFX950 = (0, 1, 1, 0, 1, 0, 0, 1)


@dataclass(frozen=True)
class Phases:
    """How one kind of access is served."""

    banks: int
    of_lane: tuple[int, ...]
    """The phase of each of 64 lanes, which is below `MOST_PHASES`. A wave of 32 has the first half."""


def _adjacent(banks: int, size: int) -> Phases:
    """As many neighbouring lanes as fill the banks once."""
    lanes = banks * BANK_BYTES // size
    return Phases(banks, tuple(lane // lanes for lane in _LANES))


def _interleaved(banks: int, quads: tuple[int, ...]) -> Phases:
    return Phases(banks, tuple(quads[lane % 32 // 4] + lane // 32 * len(set(quads)) for lane in _LANES))


@cache
def phases_of(processor: str, size: int, is_read: bool) -> Phases:
    """For an access of `size` bytes for each lane, which is at most `WIDEST_ACCESS`."""
    rounded = next(width for width in (BANK_BYTES, 8, WIDEST_ACCESS) if size <= width)
    if processor == "gfx950" and is_read and size != 12:
        return _interleaved(64, _INTERLEAVED_GFX950) if rounded == WIDEST_ACCESS else _adjacent(64, rounded)
    if is_read and rounded == WIDEST_ACCESS and processor_named(processor).generation < 12:
        return _interleaved(32, _INTERLEAVED)
    return _adjacent(32, rounded)


def is_assumed(processor: str, size: int, is_read: bool) -> bool:
    """Is there no measurement or document for the phases of this access on this processor?"""
    if is_read:
        return processor not in _MEASURED or size not in (BANK_BYTES, 8, WIDEST_ACCESS)
    return processor != "gfx942" or size not in (BANK_BYTES, WIDEST_ACCESS)


def next_width(remaining: int, align: int, unaligned: bool) -> int:
    """The bytes that llc takes in one access, from `remaining` adjacent ones that start at a known alignment.

    `ds_read2` and `ds_write2` count as two accesses. `unaligned` says whether the hardware takes any address. llc then
    prefers one wide access to many that are narrower than a bank.
    """
    for width, needed in ((16, 16), (12, 16), (8, 8), (4, 4), (2, 2)):
        if remaining >= width and (align >= needed or (unaligned and align < BANK_BYTES)):
            return width
    return 1


def direct_load_stride(size: int) -> int:
    """How far apart a direct-to-LDS load puts its lanes' data. It pads 1 or 2 bytes to 4, and 12 to 16."""
    return WIDEST_ACCESS if size > BANK_BYTES else BANK_BYTES


def takes_unaligned_addresses(processor: str, system: str) -> bool:
    """Does LDS accept unaligned addresses? It can since gfx9, in a mode that HSA turns on."""
    return system == "amdhsa" and processor_named(processor).generation >= 9
