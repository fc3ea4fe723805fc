"""Packs a frame for the last time, spending what is left of its budget, and groups the result into structs."""

from bisect import bisect_right
from typing import NamedTuple

from ldslower.layout.link.variables import Variable
from ldslower.layout.plan.frame import Frame
from ldslower.layout.plan.promotion import Promoted
from ldslower.pack.packer import Item, Packing
from ldslower.pack.space import byte_range
from ldslower.promote.stack import Stack

_MOST_TRIALS = 16


class Stretch(NamedTuple):
    """A run of free variables with no pinned or fixed bytes between them. It becomes one struct."""

    address: int
    size: int
    align: int


class Settled(NamedTuple):
    """The final addresses and alignments of a frame's free variables, and its final size."""

    addresses: dict[Variable, int]
    aligns: dict[Variable, int]
    stack: Stack
    block: int
    """The address of the reserved block."""
    size: int
    shares: dict[Variable, list[Variable]]
    """Each variable that overlaps others, with those others."""
    is_llvms: bool = False
    """Is it the layout that LLVM's own pass would make?"""
    departure: str = ""
    """Why it is not, if the kernel has anything to lay out."""


def settle(frame: Frame, promoted: Promoted, super_align: bool, tightest: bool) -> Settled:
    """Spare budget goes to super-alignment first, then to padding the slices. With `tightest` none is spent."""
    stack = promoted.stack

    def packed(stack: Stack, raised: set[Variable], search: bool = False) -> Packing:
        return frame.space.pack(
            stack.block(frame.items), super_aligned=raised, search=search or bool(frame.space.partners)
        )

    def size(packing: Packing) -> int:
        return frame.space.size_at(packing.end)

    wanting = [one for one, item in frame.space.free.items() if super_align and item.super_aligned() != item]
    raised, most = set(wanting), promoted.budget
    best = packed(stack, raised)
    if tightest or size(best) > most:
        plain = packed(stack, set(), search=True)
        most = size(plain) if tightest else max(most, size(plain))
        if size(best) > most:
            best, raised = plain, set()
            for variable in sorted(wanting, key=lambda variable: -variable.size)[:_MOST_TRIALS]:
                if size(trial := packed(stack, raised | {variable})) <= most:
                    best, raised = trial, raised | {variable}
    spread = stack.spread_over_banks()
    if spread != stack and not tightest and size(trial := packed(spread, raised)) <= most:
        best, stack = trial, spread
    aligns = {one: (item.super_aligned() if one in raised else item).align for one, item in frame.space.free.items()}
    block = best.addresses[-1] if stack.stride else 0
    addresses = dict(zip(frame.space.free, best.addresses, strict=False))
    return Settled(addresses, aligns, stack, block, size(best), _shares(frame, addresses))


def _shares(frame: Frame, addresses: dict[Variable, int]) -> dict[Variable, list[Variable]]:
    partners, overlapping = frame.space.partners, []
    earlier: list[Variable] = []
    for variable in sorted(filter(addresses.__contains__, partners), key=addresses.__getitem__):
        earlier = [other for other in earlier if addresses[other] + other.size > addresses[variable]]
        own, others = partners[variable]
        for other in earlier:
            if others & partners[other].own:
                overlapping.append((other, variable) if partners[other].own < own else (variable, other))
        earlier.append(variable)
    shares: dict[Variable, list[Variable]] = {}
    for first, second in sorted(overlapping, key=lambda pair: (pair[0].symbol, pair[1].symbol)):
        shares.setdefault(first, []).append(second)
        shares.setdefault(second, []).append(first)
    return shares


class Runs:
    """The stretches of a frame. LLVM assumes that two globals never overlap, so no struct may span another global."""

    def __init__(self, frame: Frame, settled: Settled) -> None:
        spans = [
            (settled.addresses[one], Item(item.size, settled.aligns[one])) for one, item in frame.space.free.items()
        ]
        if block := settled.stack.block(frame.items):
            spans.append((settled.block, block))
        self.all: list[Stretch] = []
        for address, item in sorted(spans):
            start, end, align = address, address + item.size, item.align
            if self.all:
                last = self.all[-1]
                if not frame.space.taken & byte_range(last.address, address - last.address):
                    self.all.pop()
                    start, end, align = last.address, max(end, last.address + last.size), max(align, last.align)
            self.all.append(Stretch(start, end - start, align))
        self._starts = [run.address for run in self.all]

    def index_at(self, address: int) -> int:
        return bisect_right(self._starts, address) - 1


def alignment_at(address: int, most: int) -> int:
    """The largest power of two that divides the address, but no more than `most`."""
    return min(address & -address or most, most)
