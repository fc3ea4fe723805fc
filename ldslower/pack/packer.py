"""Gives items addresses around bytes that are taken, so that the last byte used is as low as it can find."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import lru_cache, reduce
from itertools import accumulate
from operator import or_
from typing import NamedTuple, TypeVar

from ldslower.pack.space import lowest_fit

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
        return _super_aligned(self)


@lru_cache(maxsize=1 << 12)
def _super_aligned(item: Item) -> Item:
    return Item(item.size, max(item.align, min(1 << (item.size - 1).bit_length(), MOST_SUPER_ALIGN)))


class Partners(NamedTuple):
    """Says with which others an item may share bytes. If it may with another, that one may with it."""

    own: int = 0
    """One bit, which stands for the item."""
    others: int = 0
    """The bits of those others. Some may belong to no item of the problem."""


class Problem(NamedTuple):
    """Items to place around the bytes that are taken."""

    items: tuple[Item, ...]
    taken: int = 0
    """The bytes that no item may use, as a set in the form that `space` describes."""
    partners: tuple[Partners, ...] = ()
    """For each item. It is empty if none may share bytes."""


class Packing(NamedTuple):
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
    packer = _Packer(problem)
    sharing = packer.solve(search)
    if not packer.sociable:
        return sharing
    # Without sharing, no packing ends lower than the sum of the sizes.
    if sharing.end >= problem.taken.bit_count() + sum(item.size for item in problem.items):
        apart = _Packer(problem._replace(partners=())).solve(search=False)
        if sharing.end >= apart.end:
            return apart._replace(lower_bound=sharing.lower_bound)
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
        present = sum([one.own for one in problem.partners])
        self.partners = {
            index: (own, others & present) for index, (own, others) in enumerate(problem.partners) if others & present
        }
        self.own = [one.own for one in problem.partners]
        self.sociable = list(self.partners)
        """The items that may share bytes with some other."""
        self.bytes = [(1 << item.size) - 1 for item in self.items]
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
                best = best._replace(lower_bound=best.end)
        return best

    def _lower_bound(self) -> int:
        """No packing ends lower than the total size of some items that all conflict. They are chosen greedily."""
        sizes = [item.size for item in self.items]
        by_size = [(sizes[at], *self.partners[at]) for at in sorted(self.sociable, key=lambda at: -sizes[at])]
        heaviest, sociable = 0, sum([own for _, own, _ in by_size])
        for weight, start, its_partners in by_size:
            left = sociable & ~(start | its_partners)
            for size, own, others in by_size:
                if not left:
                    break
                if left & own:
                    weight += size
                    left &= ~(own | others)
            heaviest = max(heaviest, weight)
        alone = sum(sizes) - sum([size for size, _, _ in by_size])
        return max(self.taken.bit_length(), self.taken.bit_count() + alone + heaviest)

    def _orders(self) -> Iterator[Sequence[int]]:
        items, indices = self.items, range(len(self.items))
        keys = [(-align, size % align > 0, -size) for size, align in items]
        by_align = sorted(indices, key=keys.__getitem__)
        yield by_align
        yield sorted(indices, key=lambda index: (-items[index].size, -items[index].align))
        yield list(least_padding_first({index: items[index] for index in by_align}, self.taken.bit_length()))

    def _closed_to(self, index: int, placed: dict[int, int]) -> int:
        """The bytes that an item may not use."""
        closed, others = self.taken, self.partners[index][1]
        for other, address in placed.items():
            if not others & self.own[other]:
                closed |= self.bytes[other] << address
        return closed

    def _first_fit(self, order: Sequence[int], bound: int) -> Packing:
        placed: dict[int, int] = {}
        everything = self.taken
        for index in order:
            size, align = self.items[index]
            closed = self._closed_to(index, placed) if index in self.partners else everything
            address = placed[index] = lowest_fit(closed, size, align)
            everything |= self.bytes[index] << address
        return Packing(tuple(map(placed.__getitem__, range(len(order)))), everything.bit_length(), bound)

    def _search(self, placed: dict[int, int], everything: int, last: tuple[int, int], best: Packing) -> Packing:
        """Some optimum has every item as low as it will go, so it is enough to place items in order of address."""
        if len(placed) == len(self.items):
            return Packing(tuple(placed[at] for at in range(len(placed))), everything.bit_length(), best.lower_bound)
        choices = []
        for index, (size, align) in enumerate(self.items):
            if index not in placed:
                self.steps += 1
                closed = self._closed_to(index, placed) if index in self.partners else everything
                address = lowest_fit(closed, size, align)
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
        addresses = list(packing.addresses)
        ranges = [held << address for held, address in zip(self.bytes, addresses, strict=True)]
        order = sorted(self.sociable, key=lambda index: self.items[index].size)
        done = reduce(or_, (held for index, held in enumerate(ranges) if index not in self.partners), self.taken)
        # The last of these has the bytes of the items that are still to come.
        to_come = list(accumulate(map(ranges.__getitem__, reversed(order[1:])), or_, initial=0))
        for index in order:
            others, (size, align) = done | to_come.pop(), self.items[index]
            if others & ranges[index] and (address := lowest_fit(others, size, align)) + size <= packing.end:
                addresses[index] = address
            done |= self.bytes[index] << addresses[index]
        return packing._replace(addresses=tuple(addresses))
