"""The bytes of one kernel's frame while it is planned: what has its place already, and what is still free to move."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from ldslower.ir.types import round_up
from ldslower.layout.link.variables import Variable
from ldslower.pack.packer import Item, Packing, Problem, pack
from ldslower.pack.space import byte_range

MOST_ITEMS_REPACKED = 48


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
    compatible: set[tuple[Variable, Variable]] = field(default_factory=set)
    """The pairs of variables that may share bytes."""
    _padded_total: int = 0
    _most_align: int = 1

    def add_free(self, variable: Variable, item: Item) -> None:
        self.free[variable] = item
        self._padded_total += item.padded
        self._most_align = max(self._most_align, item.align)

    def place(self, variable: Variable, address: int) -> None:
        if item := self.free.pop(variable, None):
            self._padded_total -= item.padded
        self.placed[variable] = address
        self.taken |= byte_range(address, variable.size)

    def size_at(self, end: int) -> int:
        return round_up(end, self.end_align)

    def pairs_by_position(self, variables: Iterable[Variable]) -> list[tuple[int, int]]:
        """The compatible pairs among these variables, by their positions."""
        index = {variable: position for position, variable in enumerate(variables)} if self.compatible else {}
        return [(index[a], index[b]) for a, b in self.compatible if a in index and b in index]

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
        variables = [variable for variable in self.free if not moved or variable is not moved[0]]
        items = [self.free[one].super_aligned() if one in super_aligned else self.free[one] for one in variables]
        taken = self.taken | (byte_range(moved[1], moved[0].size) if moved else 0)
        found = self.pairs_by_position(variables) if sharing else ()
        pairs = frozenset([(a, b) if a < b else (b, a) for a, b in found])
        return pack(Problem((*items, *([block] if block else [])), taken, pairs), search)

    def packed_size(self, block: Item | None = None, *, sharing: bool = True, search: bool = False) -> int:
        return self.size_at(self.pack(block, sharing=sharing, search=search).end)

    def fits(self, budget: int, block: Item | None, moved: tuple[Variable, int] | None = None) -> bool:
        """Can the frame stay within the budget with this block of slices, and with `moved` at its trial address?"""
        top, rest, align = self.taken.bit_length(), self._padded_total, self._most_align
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
