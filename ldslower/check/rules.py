"""The rules that one kernel's layout must obey, whether it was planned or read back from IR.

A layout is sound when everything that the kernel reaches has bytes of its own inside the frame, and every way of
finding those bytes gives the same answer. Ranges are half-open.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

from ldslower.amdgpu.target import FIRST_BARRIER_ADDRESS, MOST_BARRIERS
from ldslower.errors import printable
from ldslower.ir.types import BARRIER_BYTES

CallPath = Callable[[], tuple[str, ...]]
"""Gives the functions from the kernel to a user of something. It is called only to word a fault."""


class Region(NamedTuple):
    """Bytes that one kernel reaches under one name. The address is None if nothing gives it one."""

    name: str
    address: int | None
    size: int
    """For named barriers, 16 for each id; 0 counts as one id."""
    align: int
    path: CallPath
    holder: str = ""
    """The global that contains it. Empty when it is a global of its own."""
    may_share: bool = False
    """May it overlap others of the same holder that say so too?"""


@dataclass(frozen=True)
class Lookup:
    """A table cell that the kernel can read."""

    name: str
    cell: int | None
    """None for poison, or for a row that the table lacks."""
    expected: int | None
    """None when the kernel does not hold the variable."""
    path: CallPath


@dataclass(frozen=True)
class FrameContents:
    """All that `judge` knows of one kernel: its frame's size, the processor's limit, and what it reaches."""

    kernel: str
    frame: int
    limit: int
    regions: tuple[Region, ...] = ()
    """A struct is given either whole or as its members, not both."""
    barriers: tuple[Region, ...] = ()
    dynamic: tuple[Region, ...] = ()
    lookups: tuple[Lookup, ...] = ()
    kernel_id: int | None = None


@dataclass(frozen=True)
class Fault:
    """`judge` gives the kinds limit, address, alignment, frame, overlap, dynamic, barrier, kernel-id and cell."""

    kind: str
    kernel: str
    """Empty for a fault of the modules as a whole."""
    message: str

    def __str__(self) -> str:
        line = f"kernel @{self.kernel}: " * bool(self.kernel) + f"{self.kind}: {self.message}"
        # A quoted name may hold a line break.
        return printable(line, kept="")


def via(path: CallPath) -> str:
    """A call path, in brackets. The middle of a very long one is left out."""
    steps = [f"@{name}" for name in path()]
    if len(steps) > 12:
        steps[6:-5] = [f"... {len(steps) - 11} more"]
    return f" (via {' -> '.join(steps)})" if steps else ""


def _named(what: Region | Lookup) -> str:
    return f"@{what.name}{via(what.path)}"


def _placed(region: Region, address: int) -> str:
    return f"@{region.name} at [{address}, {address + region.size}){via(region.path)}"


def _with_addresses(regions: tuple[Region, ...]) -> list[tuple[int, Region]]:
    placed = [(region.address, region) for region in regions if region.address is not None]
    return sorted(placed, key=itemgetter(0))


def _placement(layout: FrameContents) -> Iterator[tuple[str, str]]:
    if layout.frame > layout.limit:
        largest = sorted(layout.regions, key=lambda region: -region.size)[:3]
        listing = "".join(f"; {_named(region)} takes {region.size}" for region in largest)
        yield "limit", f"the frame of {layout.frame} bytes is over the limit of {layout.limit}{listing}"
    for region in layout.regions + layout.barriers + layout.dynamic:
        if region.address is None:
            yield "address", f"{_named(region)} has no address"
    for address, region in _with_addresses(layout.regions + layout.dynamic):
        if region.align > 1 and address % region.align:
            yield "alignment", f"{_placed(region, address)} is not aligned to {region.align}"
    for address, region in _with_addresses(layout.regions):
        if address < 0 or address + region.size > layout.frame:
            yield "frame", f"{_placed(region, address)} is outside the frame of {layout.frame} bytes"


def _overlaps(layout: FrameContents) -> Iterator[tuple[str, str]]:
    """Finds overlaps in one pass by address. Regions that may share bytes form a group, and any other is one alone.

    A region need be compared only with the earlier one that ends last, and with the last of a different group.
    """
    furthest: list[tuple[int, str | int, int, Region]] = []
    for number, (address, region) in enumerate(_with_addresses(layout.regions)):
        if not region.size:
            continue
        group = region.holder if region.may_share and region.holder else number
        if not furthest or furthest[0][0] <= address:
            furthest = [(address + region.size, group, address, region)]
            continue
        for end, other_group, other_address, other in furthest:
            if end > address and other_group != group:
                yield "overlap", f"{_placed(other, other_address)} overlaps {_placed(region, address)}"
                break
        first, *rest = sorted([*furthest, (address + region.size, group, address, region)], key=lambda one: -one[0])
        furthest = [first, *[one for one in rest if one[1] != first[1]][:1]]


def _dynamic(layout: FrameContents) -> Iterator[tuple[str, str]]:
    for address, region in _with_addresses(layout.dynamic):
        # A launch adds its bytes to the frame size, so with a later start the last of them would not be allocated.
        if address != layout.frame:
            where = "inside" if address < layout.frame else "beyond the end of"
            start = f"dynamic LDS {_named(region)} starts at {address}"
            yield "dynamic", f"{start}, {where} the frame of {layout.frame} bytes"


def _barriers(layout: FrameContents) -> Iterator[tuple[str, str]]:
    owners: dict[int, Region] = {}
    for address, region in _with_addresses(layout.barriers):
        index, excess = divmod(address - FIRST_BARRIER_ADDRESS, BARRIER_BYTES)
        identities = range(index + 1, index + 1 + max(1, region.size // BARRIER_BYTES))
        if excess or index < 0 or identities[-1] > MOST_BARRIERS:
            yield "barrier", f"{_named(region)} at {address:#x} does not have an id from 1 to {MOST_BARRIERS}"
            continue
        taken = [identity for identity in identities if identity in owners]
        if taken:
            yield "barrier", f"{_named(owners[taken[0]])} and {_named(region)} both have id {taken[0]}"
        owners.update(dict.fromkeys(identities, region))


def _lookups(layout: FrameContents) -> Iterator[tuple[str, str]]:
    if layout.lookups and layout.kernel_id is None:
        yield "kernel-id", f"the kernel has no id with which to look up {_named(layout.lookups[0])}"
        return
    for lookup in layout.lookups:
        if lookup.cell is not None and lookup.cell == lookup.expected:
            continue
        cell = "is empty" if lookup.cell is None else f"holds {lookup.cell}"
        truth = "the kernel does not hold it" if lookup.expected is None else f"it should hold {lookup.expected}"
        yield "cell", f"the cell of {_named(lookup)} for id {layout.kernel_id} {cell}, but {truth}"


def judge(layout: FrameContents) -> list[Fault]:
    """Every broken rule, in a stable order. A region that overlaps several earlier ones is reported once."""
    rules = _placement, _overlaps, _dynamic, _barriers, _lookups
    return [Fault(kind, layout.kernel, message) for rule in rules for kind, message in rule(layout)]
