"""The bytes of one kernel's frame while it is planned: what has its place already, and what is still free to move."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import combinations

from ldslower.ir.types import round_up
from ldslower.layout.link.variables import Variable
from ldslower.pack.packer import Item, Packing, Partners, Problem, pack
from ldslower.pack.space import byte_range

MOST_ITEMS_REPACKED = 48
_ALONE = Partners()


@dataclass(eq=False)
class Space:
    """The packing problem of one frame. It narrows as variables get their addresses."""

    end_align: int = 1
    """The frame's size is a multiple of this, since dynamic LDS and the LDS of pointer arguments start there."""
    taken: int = 0
    """A bit for each byte that is not free."""
    placed: dict[Variable, int] = field(default_factory=dict)
    """Variables with a symbol and an address of their own, or in the module struct."""
    free: dict[Variable, Item] = field(default_factory=dict)
    partners: dict[Variable, Partners] = field(default_factory=dict)
    """Of the variables that may share bytes with some other."""
    padded_total: int = 0
    """The sizes of the free variables, each rounded up to its alignment."""
    _most_align: int = 1

    def add_free(self, variable: Variable, item: Item) -> None:
        self.free[variable] = item
        self.padded_total += item.padded
        if item.align > self._most_align:
            self._most_align = item.align

    def place(self, variable: Variable, address: int) -> None:
        if item := self.free.pop(variable, None):
            self.padded_total -= item.padded
        self.placed[variable] = address
        self.taken |= byte_range(address, variable.size)

    def size_at(self, end: int) -> int:
        return round_up(end, self.end_align)

    def compatible_pairs(self) -> Iterator[tuple[Variable, Variable]]:
        """Those that may share bytes. The one with the lower bit comes first."""
        for first, second in combinations(sorted(self.partners, key=self.partners.__getitem__), 2):
            if self.partners[first].others & self.partners[second].own:
                yield first, second

    def pack(
        self,
        block: Item | None = None,
        *,
        moved: tuple[Variable, int] | None = None,
        super_aligned: Collection[Variable] = (),
        sharing: bool = True,
        search: bool = False,
    ) -> Packing:
        """Packs the free variables in their order, then the block. `moved` is one of them at a trial address."""
        free, taken = self.free, self.taken
        if moved:
            free, taken = dict(free), taken | byte_range(moved[1], moved[0].size)
            free.pop(moved[0], None)
        if super_aligned:
            free = {one: item.super_aligned() if one in super_aligned else item for one, item in free.items()}
        items = (*free.values(), block) if block else tuple(free.values())
        partners = (
            [self.partners.get(one, _ALONE) for one in free] + [_ALONE] * bool(block)
            if sharing and self.partners
            else ()
        )
        return pack(Problem(items, taken, tuple(partners)), search)

    def packed_size(self, block: Item | None = None, *, sharing: bool = True, search: bool = False) -> int:
        return self.size_at(self.pack(block, sharing=sharing, search=search).end)

    def fits(self, budget: int, block: Item | None, moved: tuple[Variable, int] | None = None) -> bool:
        """Can the frame stay within the budget with this block of slices, and with `moved` at its trial address?"""
        top, rest, align = self.taken.bit_length(), self.padded_total, self._most_align
        if moved and not block and max(top, moved[1] + moved[0].size) + rest + align + self.end_align <= budget:
            return True
        if moved:
            top, rest = max(top, moved[1] + moved[0].size), rest - self.free[moved[0]].padded
        if block:
            rest, align = rest + block.padded, max(align, block.align)
        if self.size_at(top) > budget or (block and block.size > budget):
            return False
        # The free variables can always lie above all that is taken, most aligned first. If that fits, we are done.
        if self.size_at(round_up(top, align) + rest if rest else top) <= budget:
            return True
        return self.is_repacked and self.size_at(self.pack(block, moved=moved).end) <= budget

    @property
    def is_repacked(self) -> bool:
        """When something new does not fit on top of the frame, does `fits` try to pack the frame again?"""
        return len(self.free) <= MOST_ITEMS_REPACKED
