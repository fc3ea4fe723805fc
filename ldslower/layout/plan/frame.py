"""One kernel's frame while it is being planned: what has its place already, and what is still free to move."""

from collections.abc import Collection
from dataclasses import dataclass, field
from enum import IntEnum

from ldslower.amdgpu import reserved
from ldslower.amdgpu.patterns import setting_for
from ldslower.amdgpu.target import Shape, require_limit
from ldslower.decisions import Decision, ExplainedError, Reason, because
from ldslower.errors import LOWER_THE_ORIGINALS, LowerError
from ldslower.formats.records import Record
from ldslower.ir.types import round_up
from ldslower.layout.link.program import Kernel, Program
from ldslower.layout.link.symbols import Symbol
from ldslower.layout.link.variables import Variable
from ldslower.layout.plan.llvm_layout import llvm_layout
from ldslower.options import Options
from ldslower.overlay.conflicts import Conflict
from ldslower.pack.packer import MOST_SUPER_ALIGN, Item, Packing, Problem, pack
from ldslower.pack.space import byte_range
from ldslower.promote.stack import Stack

_LARGEST_NAMED = 5
MOST_ITEMS_REPACKED = 48
_FAR_TOO_LARGE = 64


class Restraint(IntEnum):
    """What a kernel gives up, because llc's code for it was worse or no better. Each includes those before it."""

    NONE = 0
    PROMOTION = 1
    """Its allocas are left to llc."""
    LAYOUT = 2
    """It shares no bytes, and has LLVM's layout if it can."""
    GUARD = 3
    """llc may promote under `--max-lds` too, of which it knows nothing. The result must be measured to fit."""


@dataclass(eq=False)
class Frame:
    """The planner's working state for one kernel. The steps of `planner.make_plan` fill it in, in their order.

    Every variable that the kernel reaches is in just one of `placed`, `held` and `free`, unless it takes no bytes.
    """

    program: Program
    kernel: Kernel
    shape: Shape
    limit: int
    uses_dynamic: bool
    dynamic_size: int | None
    """What the launch adds; None if that is unknown."""
    dynamic_align: int
    """The most that the kernel's dynamic variables state; 0 if it has none."""
    end_align: int = 1
    """The frame's size is a multiple of this, since dynamic LDS and the LDS of pointer arguments start there."""
    taken: int = 0
    """The bytes that are not free, as bits."""
    placed: dict[Variable, int] = field(default_factory=dict)
    """Variables with a symbol and an address of their own, or in the module struct."""
    held: dict[Symbol, Record] = field(default_factory=dict)
    """What an earlier lowering put into the kernel's pins."""
    free: dict[Variable, Item] = field(default_factory=dict)
    compatible: set[tuple[Variable, Variable]] = field(default_factory=set)
    stack: Stack = field(default_factory=Stack)
    budget: int = 0
    lower_bound: int = 0
    barriers: tuple[int, ...] = ()
    always_live: dict[str, Reason] = field(default_factory=dict)
    kept_apart: list[tuple[str, str, Conflict]] = field(default_factory=list)
    allocas: list[Decision] = field(default_factory=list)
    is_short_of_room: bool = False
    """Was an alloca left in scratch that a larger budget might take?"""
    restraint: Restraint = Restraint.NONE
    departure: str = ""
    """Why its layout is not LLVM's; empty if it is."""
    _padded_total: int = 0
    _most_align: int = 1

    @property
    def items(self) -> int:
        """The most work-items in one group."""
        return self.shape.most_items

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
        pairs: frozenset[tuple[int, int]] = frozenset()
        if sharing and self.compatible:
            index = {variable: position for position, variable in enumerate(variables)}
            found = [(index[a], index[b]) for a, b in self.compatible if a in index and b in index]
            pairs = frozenset((min(pair), max(pair)) for pair in found)
        return pack(Problem((*items, *([block] if block else [])), taken, pairs), search)

    def fits(self, budget: int, block: Item | None, moved: tuple[Variable, int] | None = None) -> bool:
        top, rest, align = self.taken.bit_length(), self._padded_total, self._most_align
        if moved and not block and max(top, moved[1] + moved[0].size) + rest + align + self.end_align <= budget:
            return True
        if moved:
            top, rest = max(top, moved[1] + moved[0].size), rest - self.free[moved[0]].padded
        if block:
            rest, align = rest + block.padded, max(align, block.align)
        if self.size_at(top) > budget or (block and block.size > budget):
            return False
        # Packing all the rest above the top, most aligned first, is always possible.
        if self.size_at(round_up(top, align) + rest if rest else top) <= budget:
            return True
        return self.is_repacked and self.size_at(self.pack(block, moved=moved).end) <= budget

    @property
    def is_repacked(self) -> bool:
        """Does `fits` try a packing, when what is new does not simply fit on top?"""
        return len(self.free) <= MOST_ITEMS_REPACKED

    def budget_at(self, size: int, granules_only: bool = False, shape: Shape | None = None) -> int:
        """The most that the frame may grow to from `size`."""
        if self.dynamic_size is None or self.is_frozen or not self.shape.processor.is_known:
            return size
        shape, total = shape or self.shape, size + self.dynamic_size
        most = shape.granule_budget(total) if granules_only else shape.budget(total)
        return max(size, min([min(most, self.limit) - self.dynamic_size, *self.kernel.summary.declared_frame[1:]]))

    @property
    def is_frozen(self) -> bool:
        """Might the kernel's code, or a table in a module that is not here, hold the frame's present size?"""
        summary = self.kernel.summary
        is_in_tables = bool(self.kernel.undefined) and summary.kernel_id is not None
        return len(summary.declared_frame) == 2 and (summary.has_fixed_size or is_in_tables)

    def over_limit(self, size: int) -> LowerError:
        kernel, paths = self.kernel, self.program.paths(self.kernel)
        added = f" ({size} static and {self.dynamic_size} dynamic)" if self.dynamic_size else ""
        owner = "--max-lds" if self.limit < self.shape.processor.limit else self.shape.processor_name
        lines = [
            f"kernel @{kernel.name} needs {size + (self.dynamic_size or 0)} bytes of LDS{added}, "
            f"but the limit of {owner} is {self.limit}. Its largest variables:"
        ]
        static = [variable for variable in kernel.variables if variable.kind == "static"]
        largest = sorted(static, key=lambda variable: -variable.size)[:_LARGEST_NAMED]
        for variable in largest:
            pinned = "" if variable.address is None else f" at address {variable.address}"
            lines.append(
                f"  {variable.size:>8} bytes  @{variable.name}{pinned}, by {' -> '.join(paths.to(variable.symbol))}"
            )
        message = because("{}", "\n".join(lines))
        for index, (reason, listed) in enumerate(self._why_not_shared([one.name for one in largest]).items()):
            heading = "" if index else "\nThey cannot share bytes:"
            message = because("{}{}\n  {}: {}", message, heading, ", ".join(listed), reason)
        return ExplainedError(message)

    def _why_not_shared(self, names: list[str]) -> dict[Reason, list[str]]:
        subjects: dict[Reason, list[str]] = {}
        for name in names:
            if name in self.always_live:
                subjects.setdefault(self.always_live[name], []).append(f"@{name}")
        witnesses = self.program.witnesses(self.kernel, self.barriers)
        for first, second, reason in self.kept_apart:
            if witnesses and first in names and second in names:
                subjects.setdefault(witnesses.explain(first, second, reason), []).append(f"@{first} and @{second}")
        return subjects


def open_frame(program: Program, kernel: Kernel, options: Options) -> Frame:
    """The frame with its pins in place, and everything else free."""
    shape, variables = kernel.summary.shape, kernel.variables
    dynamic_align = max((variable.align for variable in variables if variable.kind == "dynamic"), default=0)
    uses_dynamic = bool(dynamic_align) or kernel.summary.has_lds_arguments
    limit = shape.processor.limit if options.max_lds is None else min(shape.processor.limit, options.max_lds)
    frame = Frame(
        program,
        kernel,
        shape,
        limit,
        uses_dynamic,
        setting_for(kernel.name, options.dynamic_sizes) if uses_dynamic else 0,
        dynamic_align,
    )
    require_limit(shape.processor_name, options.max_lds)
    if kernel.summary.is_left_to_llc:
        frame.restraint = Restraint.PROMOTION
    pins = [variable for variable in variables if variable.kind == "static" and variable.address is not None]
    static = [variable for variable in variables if variable.kind == "static" and variable.address is None]
    declared = kernel.summary.declared_frame[0] if kernel.summary.declared_frame else 0
    highest = max([declared, *((pin.address or 0) + pin.size for pin in pins)])
    # Packing works on sets of bytes, so what is far too large is refused by its sum.
    total = sum(variable.size for variable in static)
    if max(highest, total) > _FAR_TOO_LARGE * shape.processor.limit:
        raise frame.over_limit(max(highest, total + sum(pin.size for pin in pins)))
    _place_pins(frame, pins)
    if uses_dynamic:
        frame.end_align = _alignment_of_end(highest or llvm_layout(static).size, dynamic_align or 1)
    # Bytes that the kernel claims and no pin explains are someone's. With code missing, the holes may be too.
    start = 0 if kernel.undefined else frame.taken.bit_length()
    frame.taken |= byte_range(start, max(declared - start, 0))
    for variable in variables:
        if variable.symbol in frame.held and variable.address is None:
            _check_held(frame, variable)
        elif variable.kind == "slice":
            frame.add_free(variable, Item(variable.item.padded * frame.items, variable.align))
        elif variable.kind == "static" and variable.address is None:
            frame.add_free(variable, variable.item)
    return frame


def _alignment_of_end(size: int, stated: int) -> int:
    """Code may count on the alignment that the launch's bytes get behind a frame of this size, whatever it states."""
    end = round_up(size, stated)
    return max(stated, min(end & -end or MOST_SUPER_ALIGN, MOST_SUPER_ALIGN))


def _place_pins(frame: Frame, pins: list[Variable]) -> None:
    kernel, below = frame.kernel, None
    own = {Symbol(record.scope, record.name): record for record in kernel.summary.records}
    for pin in sorted(pins, key=lambda pin: (pin.address, pin.symbol)):
        address = pin.address or 0
        if address % pin.align:
            raise LowerError(
                f"@{pin.name} is pinned at address {address}, which does not suit its alignment of {pin.align}, "
                f"in kernel @{kernel.name}"
            )
        if below is not None and (below.address or 0) + below.size > address:
            raise LowerError(_collision(frame, below, pin))
        below = pin
        frame.place(pin, address)
        for record in pin.members:
            symbol = Symbol(record.scope, record.name)
            if record.kind == "shared" and symbol not in own:
                raise LowerError(
                    f"kernel @{kernel.name} reaches @{pin.name}, in which variables share bytes by a proof made for "
                    f"another kernel; {LOWER_THE_ORIGINALS}"
                )
            if record.kind == "variable" or symbol in own:
                frame.held[symbol] = record


def _collision(frame: Frame, first: Variable, second: Variable) -> str:
    paths, lines = frame.program.paths(frame.kernel), []
    for pin in (first, second):
        where = f" in {pin.units[0].name}" if len(frame.program.units) > 1 else ""
        start = pin.address or 0
        lines.append(
            f"  @{pin.name}{where} has bytes {start} to {start + pin.size}, by {' -> '.join(paths.to(pin.symbol))}"
        )
    if first.members or second.members or reserved.RESERVED_PREFIX in first.name + second.name:
        lines.append(f"If the modules were lowered apart, {LOWER_THE_ORIGINALS}.")
    return "\n".join(
        [f"@{first.name} and @{second.name} are pinned to the same bytes in kernel @{frame.kernel.name}:", *lines]
    )


def _check_held(frame: Frame, variable: Variable) -> None:
    program, kernel, record = frame.program, frame.kernel, frame.held[variable.symbol]
    is_named = variable in kernel.direct or not program.calls.reached.isdisjoint(program.users.get(variable, ()))
    if record.size < variable.size or record.address % variable.align or (record.kind == "shared" and is_named):
        raise LowerError(
            f"an earlier run gave @{variable.name} a place in kernel @{kernel.name} that does not suit its new uses; "
            f"{LOWER_THE_ORIGINALS}"
        )
