"""Gives items addresses around bytes that are taken, so that the last byte used is as low as it can find."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from operator import or_
from typing import NamedTuple, TypeVar

from ldslower.pack.space import byte_range, lowest_fit

MOST_SUPER_ALIGN = 16
"""The widest LDS access."""
SEARCH_ITEMS = 12
SEARCH_STEPS = 4000

Key = TypeVar("Key", bound=Hashable)


class Item(NamedTuple):
    """Bytes that need an address which is a multiple of `align`."""

    size: int
    align: int

    @property
    def padded(self) -> int:
        return -(-self.size // self.align) * self.align

    def super_aligned(self) -> "Item":
        """Aligned for the widest access that could cover it."""
        return Item(self.size, max(self.align, min(1 << (self.size - 1).bit_length(), MOST_SUPER_ALIGN)))


@dataclass(frozen=True)
class Problem:
    """Items to place around the bytes that are taken."""

    items: tuple[Item, ...]
    taken: int = 0
    """The bytes that no item may use, as a set in the form that `space` describes."""
    compatible: frozenset[tuple[int, int]] = frozenset()
    """The pairs of items, lower index first, that may share bytes. Every other pair conflicts."""


@dataclass(frozen=True)
class Packing:
    """An address for each item of a problem, in the same order."""

    addresses: tuple[int, ...]
    end: int
    """One past the last byte that is used or taken."""
    lower_bound: int
    """No packing ends lower."""


# A frame is packed again with the sharing that was just chosen for it, and neighbouring kernels are often alike.
@lru_cache(maxsize=8)
def pack(problem: Problem, search: bool = False) -> Packing:
    """Packs by first fit. With `search`, a small problem also gets `SEARCH_STEPS` steps of a search for the optimum."""
    if not problem.compatible:
        return _Packer(problem).solve(search)
    best = _Packer(replace(problem, compatible=frozenset())).solve(search=False)
    packer = _Packer(problem)
    sharing = packer.solve(search)
    if sharing.end >= best.end:
        return replace(best, lower_bound=sharing.lower_bound)
    return packer.without_needless_sharing(sharing)


def least_padding_first(items: Mapping[Key, Item], end: int = 0) -> dict[Key, int]:
    """Addresses from `end` up. Next is always an item that needs the least padding: the first of the most aligned."""
    queues: dict[int, deque[Key]] = defaultdict(deque)
    for key, item in items.items():
        queues[item.align].append(key)
    addresses = {}
    while queues:
        align = min(queues, key=lambda align: (-end % align, -align))
        key = queues[align].popleft()
        addresses[key] = end + -end % align
        end = addresses[key] + items[key].size
        if not queues[align]:
            del queues[align]
    return addresses


class _Packer:
    """The search for one problem's packing."""

    def __init__(self, problem: Problem) -> None:
        self.items = problem.items
        self.taken = problem.taken
        self.partners: dict[int, set[int]] = defaultdict(set)
        for first, second in problem.compatible:
            self.partners[first].add(second)
            self.partners[second].add(first)
        self.sociable = sorted(self.partners)
        """The items that may share bytes with some other."""
        self.bytes = [byte_range(0, item.size) for item in self.items]
        self.steps = 0

    def solve(self, search: bool) -> Packing:
        bound, best = self._lower_bound(), None
        for order in self._orders():
            packing = self._first_fit(order, bound)
            if best is None or packing.end < best.end:
                best = packing
            # Without a search to follow, a few bytes of padding are not worth another try.
            if best.end == bound or not (search or self.partners or best.end - bound >= MOST_SUPER_ALIGN):
                break
        assert best is not None
        if search and best.end > bound and len(self.items) <= SEARCH_ITEMS:
            best = self._search({}, self.taken, (0, -1), best)
            if self.steps < SEARCH_STEPS:
                best = replace(best, lower_bound=best.end)
        return best

    def _lower_bound(self) -> int:
        """No packing ends lower than the total size of some items that all conflict. They are chosen greedily."""
        sizes = [item.size for item in self.items]
        by_size = sorted(self.sociable, key=lambda index: -sizes[index])
        heaviest = 0
        for start in by_size:
            weight, ruled_out = sizes[start], {start, *self.partners[start]}
            for index in by_size:
                if index not in ruled_out:
                    weight += sizes[index]
                    ruled_out |= self.partners[index]
            heaviest = max(heaviest, weight)
        alone = sum(item.size for index, item in enumerate(self.items) if index not in self.partners)
        return max(self.taken.bit_length(), self.taken.bit_count() + alone + heaviest)

    def _orders(self) -> Iterator[Sequence[int]]:
        items, indices = self.items, range(len(self.items))
        by_align = sorted(
            indices, key=lambda at: (-items[at].align, items[at].size < items[at].padded, -items[at].size)
        )
        yield by_align
        yield sorted(indices, key=lambda index: (-items[index].size, -items[index].align))
        yield list(least_padding_first({index: items[index] for index in by_align}, self.taken.bit_length()))

    def _closed_to(self, index: int, placed: dict[int, int], everything: int) -> int:
        """The bytes that an item may not use. `everything` is all that is taken or placed."""
        if index not in self.partners:
            return everything
        closed = self.taken
        for other in placed.keys() - self.partners[index]:
            closed |= self.bytes[other] << placed[other]
        return closed

    def _first_fit(self, order: Sequence[int], bound: int) -> Packing:
        placed: dict[int, int] = {}
        everything = self.taken
        for index in order:
            size, align = self.items[index]
            placed[index] = lowest_fit(self._closed_to(index, placed, everything), size, align)
            everything |= self.bytes[index] << placed[index]
        return Packing(tuple(placed[index] for index in range(len(order))), everything.bit_length(), bound)

    def _search(self, placed: dict[int, int], everything: int, last: tuple[int, int], best: Packing) -> Packing:
        """Some optimum has every item as low as it will go, so it is enough to place items in order of address."""
        if len(placed) == len(self.items):
            return Packing(tuple(placed[at] for at in range(len(placed))), everything.bit_length(), best.lower_bound)
        choices = []
        for index, (size, align) in enumerate(self.items):
            if index not in placed:
                self.steps += 1
                address = lowest_fit(self._closed_to(index, placed, everything), size, align)
                if max(address, last[0]) + size >= best.end:
                    return best
                choices.append((address, index))
        for address, index in sorted(choices):
            if self.steps >= SEARCH_STEPS or best.end == best.lower_bound:
                break
            held = everything | self.bytes[index] << address
            if (address, index) > last and held.bit_length() < best.end:
                best = self._search({**placed, index: address}, held, (address, index), best)
        return best

    def without_needless_sharing(self, packing: Packing) -> Packing:
        """Moves items into bytes of their own where the frame has room for that."""
        ranges = [byte_range(address, item.size) for address, item in zip(packing.addresses, self.items, strict=True)]
        addresses = list(packing.addresses)
        for index in sorted(self.sociable, key=lambda index: self.items[index].size):
            others = reduce(or_, ranges[:index] + ranges[index + 1 :], self.taken)
            size, align = self.items[index]
            address = lowest_fit(others, size, align)
            if others & ranges[index] and address + size <= packing.end:
                addresses[index], ranges[index] = address, byte_range(address, size)
        return replace(packing, addresses=tuple(addresses))
