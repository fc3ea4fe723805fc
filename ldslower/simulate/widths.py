"""Turns the accesses of the IR into those of the machine.

llc merges neighbouring loads or stores of one block, and splits what is too wide or not aligned. Two accesses are taken
for neighbours if their addresses are the same distance apart in every work-item.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from ldslower.amdgpu.banks import WIDEST_ACCESS, next_width
from ldslower.simulate.events import Access, AccessKind, Pattern, Region, Site
from ldslower.simulate.lanes import UNKNOWN, Numbers
from ldslower.simulate.trace import Trace


@dataclass(slots=True, eq=False)
class Transfer:
    """One access as the machine makes it, by the work-items that reach it together, and how often it was seen."""

    site: Site
    """That of the access in the IR which has its first byte."""
    kind: AccessKind
    region: Region
    pattern: Pattern
    start: int
    size: int
    depends: int
    count: int = 1

    @property
    def items(self) -> Numbers:
        return self.pattern.items

    @property
    def offsets(self) -> Numbers:
        """For each of `items`, the first byte, from the start of the region."""
        return self.pattern.steps + self.start


def transfers_of(trace: Trace, unaligned: bool) -> list[Transfer]:
    found: dict[tuple[Site, Region, Pattern, int, int], Transfer] = {}
    known = (access for access in trace.accesses if _is_counted(access))
    for _, window in groupby(known, attrgetter("window")):
        for chain in _chains(window):
            for access, start, size in _pieces(chain, unaligned):
                key = access.site, access.region, access.pattern, start, size
                if key in found:
                    found[key].count += 1
                    found[key].depends |= access.depends
                else:
                    found[key] = Transfer(access.site, access.kind, *key[1:], access.depends)
    return list(found.values())


def _is_counted(access: Access) -> bool:
    """Atomic updates and copies are left out, since AMD does not publish what they cost."""
    return access.kind != "update" and not access.is_copied and not access.depends & UNKNOWN


def _chains(window: Iterator[Access]) -> Iterator[list[Access]]:
    """The accesses that llc can bring together. It moves none past a write, or a write past a read, that may alias."""
    chains: dict[tuple[Region, Pattern, AccessKind], list[Access]] = {}
    has_write = False
    for access in window:
        has_write |= access.kind == "write"
        for region, pattern, kind in list(chains) if has_write else ():
            if region is access.region and pattern is not access.pattern and "write" in (kind, access.kind):
                yield chains.pop((region, pattern, kind))
        if access.may_merge:
            chains.setdefault((access.region, access.pattern, access.kind), []).append(access)
        else:
            yield [access]
    yield from chains.values()


def _pieces(chain: list[Access], unaligned: bool) -> Iterator[tuple[Access, int, int]]:
    """Each piece's first access, its start and its size."""
    chain.sort(key=attrgetter("start"))
    first, end = 0, chain[0].start
    for index, access in enumerate(chain):
        if access.start > end:
            yield from _split(chain[first:index], end, unaligned)
            first = index
        end = max(end, access.start + access.size)
    yield from _split(chain[first:], end, unaligned)


def _split(adjacent: list[Access], end: int, unaligned: bool) -> Iterator[tuple[Access, int, int]]:
    best = max(adjacent, key=attrgetter("align"))
    position = adjacent[0].start
    for access in adjacent:
        while position < access.start + access.size:
            # A flat access is as wide as its bytes allow, since llc does not know that it goes to LDS.
            bits = WIDEST_ACCESS if access.is_flat else position - best.start | best.align
            size = next_width(end - position, bits & -bits, unaligned)
            yield access, position, size
            position += size
