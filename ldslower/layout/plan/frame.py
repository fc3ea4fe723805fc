"""One kernel's frame as planning begins: its limits, its pins, and the error for a frame that does not fit."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum

from ldslower.amdgpu import reserved
from ldslower.amdgpu.patterns import setting_for
from ldslower.amdgpu.target import Shape, require_limit
from ldslower.decisions import ExplainedError, Reason, because
from ldslower.errors import LOWER_THE_ORIGINALS, LowerError
from ldslower.formats.records import Record
from ldslower.ir.types import round_up
from ldslower.layout.link.program import Kernel, Paths, Program
from ldslower.layout.link.symbols import Symbol
from ldslower.layout.link.variables import Variable
from ldslower.layout.plan.llvm_layout import llvm_layout
from ldslower.layout.plan.space import Space
from ldslower.options import Options
from ldslower.overlay.sharing import KeptApart
from ldslower.pack.packer import MOST_SUPER_ALIGN, Item
from ldslower.pack.space import byte_range

_LARGEST_NAMED = 5
_FAR_TOO_LARGE = 64


class Restraint(IntEnum):
    """What a kernel gives up, because llc's code for it was worse or no better. Each level includes the lower ones."""

    NONE = 0
    PROMOTION = 1
    """Its allocas are left to llc."""
    LAYOUT = 2
    """It shares no bytes, and has LLVM's layout if it can."""
    GUARD = 3
    """llc may promote even under `--max-lds`. It does not know that limit, so its result must be measured to fit."""


@dataclass(frozen=True)
class Reuse:
    """Why a frame's variables do not all share bytes, and the barriers that let more of them do so."""

    always_live: Mapping[str, Reason] = field(default_factory=dict)
    """The variables that share bytes with no other."""
    kept_apart: KeptApart = field(default_factory=KeptApart)
    barriers: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Frame:
    """What is given for one kernel. The steps of `planner.make_plan` change only its `space`.

    Each variable that it reaches and that takes bytes is in just one of `held`, `space.placed` and `space.free`.
    """

    program: Program
    kernel: Kernel
    limit: int
    uses_dynamic: bool
    dynamic_size: int | None
    """What the launch adds; None if that is unknown."""
    dynamic_align: int
    """The most that the kernel's dynamic variables state; 0 if it has none."""
    restraint: Restraint
    held: dict[Symbol, Record] = field(default_factory=dict)
    """The variables that an earlier lowering put into the kernel's pinned structs."""
    space: Space = field(default_factory=Space)

    @property
    def shape(self) -> Shape:
        return self.kernel.summary.shape

    @property
    def items(self) -> int:
        """The most work-items in one group."""
        return self.shape.most_items

    def budget_at(self, size: int, granules_only: bool = False, shape: Shape | None = None) -> int:
        """The most that the frame may grow to from `size`."""
        if self.dynamic_size is None or self.is_frozen or not self.shape.processor.is_known:
            return size
        shape, total = shape or self.shape, size + self.dynamic_size
        most = shape.granule_budget(total) if granules_only else shape.budget(total)
        return max(size, min([min(most, self.limit) - self.dynamic_size, *self.kernel.summary.declared_frame[1:]]))

    @property
    def is_frozen(self) -> bool:
        """Must the frame keep the size that an earlier run gave it?

        That size is the address of dynamic LDS. It may stand in the kernel's code, or in a table of a missing module.
        """
        summary = self.kernel.summary
        is_in_tables = bool(self.kernel.undefined) and summary.kernel_id is not None
        return len(summary.declared_frame) == 2 and (summary.has_fixed_size or is_in_tables)

    @property
    def room(self) -> int:
        """The bytes that the limit leaves for the frame, beside those that the launch is known to add."""
        return self.limit - (self.dynamic_size or 0)

    def over_limit(self, size: int, reuse: Reuse) -> LowerError:
        kernel, paths = self.kernel, Paths(self.program, self.kernel)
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
        for index, (reason, listed) in enumerate(self._why_not_shared([one.name for one in largest], reuse).items()):
            heading = "" if index else "\nThey cannot share bytes:"
            message = because("{}{}\n  {}: {}", message, heading, ", ".join(listed), reason)
        return ExplainedError(message)

    def _why_not_shared(self, names: list[str], reuse: Reuse) -> dict[Reason, list[str]]:
        subjects: dict[Reason, list[str]] = {}
        for name in names:
            if name in reuse.always_live:
                subjects.setdefault(reuse.always_live[name], []).append(f"@{name}")
        witnesses = self.program.witnesses(self.kernel, reuse.barriers)
        for first, second, reason in reuse.kept_apart:
            if witnesses and first in names and second in names:
                subjects.setdefault(witnesses.explain(first, second, reason), []).append(f"@{first} and @{second}")
        return subjects


def open_frame(program: Program, kernel: Kernel, options: Options, restraint: Restraint) -> Frame:
    """The frame with its pins in place, and everything else free."""
    shape, variables = kernel.summary.shape, kernel.variables
    dynamic_align = max((variable.align for variable in variables if variable.kind == "dynamic"), default=0)
    uses_dynamic = bool(dynamic_align) or kernel.summary.has_lds_arguments
    limit = shape.processor.limit if options.max_lds is None else min(shape.processor.limit, options.max_lds)
    dynamic_size = setting_for(kernel.name, options.dynamic_sizes) if uses_dynamic else 0
    if kernel.summary.is_left_to_llc:
        restraint = max(restraint, Restraint.PROMOTION)
    frame = Frame(program, kernel, limit, uses_dynamic, dynamic_size, dynamic_align, restraint)
    require_limit(shape.processor_name, options.max_lds)
    pins = [variable for variable in variables if variable.kind == "static" and variable.address is not None]
    static = [variable for variable in variables if variable.kind == "static" and variable.address is None]
    declared = kernel.summary.declared_frame[0] if kernel.summary.declared_frame else 0
    highest = max([declared, *((pin.address or 0) + pin.size for pin in pins)])
    # Packing takes a bit of memory for each byte, so a frame that is far too large is refused before it is packed.
    total = sum(variable.size for variable in static)
    if max(highest, total) > _FAR_TOO_LARGE * shape.processor.limit:
        raise frame.over_limit(max(highest, total + sum(pin.size for pin in pins)), Reuse())
    _place_pins(frame, pins)
    if uses_dynamic:
        frame.space.end_align = _alignment_of_end(highest or llvm_layout(static).size, dynamic_align or 1)
    if kernel.summary.has_lds_arguments and options.relayout:
        # A remap may have resized a variable, so LLVM's frame for the input is not known here.
        frame.space.end_align = max(frame.space.end_align, MOST_SUPER_ALIGN)
    # `amdgpu-lds-size` may cover variables that we cannot see, so the bytes above the pins stay reserved. If the kernel
    # calls code that is missing, so do the holes between them.
    start = 0 if kernel.undefined else frame.space.taken.bit_length()
    frame.space.taken |= byte_range(start, max(declared - start, 0))
    for variable in variables:
        if variable.symbol in frame.held and variable.address is None:
            _check_held(frame, variable)
        elif variable.kind == "slice":
            frame.space.add_free(variable, Item(variable.item.padded * frame.items, variable.align))
        elif variable.kind == "static" and variable.address is None:
            frame.space.add_free(variable, variable.item)
    return frame


def _alignment_of_end(size: int, stated: int) -> int:
    """Dynamic LDS starts where the frame ends. Code may rely on that address's alignment, although it states less."""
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
        frame.space.place(pin, address)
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
    paths, lines = Paths(frame.program, frame.kernel), []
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
