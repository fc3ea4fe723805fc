"""Makes the edit of each kernel of one module."""

from collections.abc import Mapping

from ldslower.amdgpu.intrinsics import FRAME_SIZE
from ldslower.formats.plans import KernelEdit, Place
from ldslower.formats.records import Record
from ldslower.layout.link.symbols import Unit
from ldslower.layout.link.variables import Variable
from ldslower.layout.plan.guard import Guard, guard_for
from ldslower.layout.plan.layout import Layout
from ldslower.layout.plan.second_run import routes_to_record
from ldslower.layout.plan.settle import alignment_at
from ldslower.layout.plan.split.homes import HomePlanner
from ldslower.layout.plan.split.whole import Whole
from ldslower.pack.packer import MOST_SUPER_ALIGN


class KernelPlanner:
    """Makes the edits of one module's kernels, and adds their structs to `homes`."""

    def __init__(self, whole: Whole, unit: Unit, homes: HomePlanner) -> None:
        self._whole = whole
        self._unit = unit
        self._homes = homes
        self._names = whole.program.names[unit]
        self._globals = {entity.name: entity for entity in unit.summary.globals}
        self._shared_out = {decision.function for decision in unit.summary.distributed if decision.done}

    def edit(self, layout: Layout) -> tuple[KernelEdit, str]:
        """Also says why llc may make other code of the kernel than of the input; empty if it will not."""
        frame, kernel, promote = layout.frame, layout.frame.kernel, self._whole.planning.promote
        first = len(self._homes.structs)
        places = self._homes.add_kernel_structs(layout)
        structs = list(range(first, len(self._homes.structs)))
        if in_module_struct := self._in_module_struct(layout):
            structs.append(self._homes.in_module_struct("", in_module_struct[0]).index)
        named = [(name, *self._names[name]) for name in kernel.function.mentions if name in self._names]
        replaced = tuple(
            place.named(name, offset)
            for name, variable, offset in named
            if variable.kind == "static" and (place := self._homes.in_kernel(layout, places, variable))
        )
        dynamic = tuple((name, offset) for name, variable, offset in named if variable.kind == "dynamic")
        has_symbol = self._needs_dynamic_symbol(layout, [name for name, _ in dynamic])
        guard = guard_for(layout, promote, has_symbol)
        already = frozenset(kernel.summary.cleared)
        uncleared = [one for one in kernel.variables if not one.zero_tags <= already]
        departure = self._departure(layout, guard, bool(uncleared), has_symbol)
        sliced = {candidate.symbol for candidate, _ in layout.promoted.slots if not candidate.is_own}
        edit = KernelEdit(
            kernel.name,
            layout.settled.size,
            is_exact=not guard.may_grow and not any(variable.kind == "constant" for variable in kernel.direct),
            kernel_id=self._whole.tables.ids.get(kernel),
            places=replaced,
            structs=tuple(structs),
            records=_records(layout),
            dynamic_align=frame.dynamic_align if has_symbol else 0,
            dynamic_names=dynamic if has_symbol else (),
            needs_guard=guard.stops_llc,
            explicit_uses=guard.explicit_uses,
            promoted_within=frame.budget_at(layout.settled.size) if layout.promoted.is_short_of_room else None,
            barriers=layout.reuse.barriers,
            is_left_to_llc=guard.may_grow and promote and bool(frame.restraint or layout.settled.is_llvms),
            departs=bool(departure),
            calls_functions=kernel.function.calls_functions,
            least_size=layout.lower_bound,
            clears=tuple((self._to_clear(layout, places, one), one.size) for one in uncleared),
            cleared=tuple(sorted(already.union(*(one.zero_tags for one in (*uncleared, *in_module_struct))))),
            routes=routes_to_record(frame, bool(layout.settled.shares), sliced),
        )
        return edit, departure

    def _in_module_struct(self, layout: Layout) -> list[Variable]:
        """All the variables of the module struct, if the kernel uses any. A later run takes it to reach them all."""
        shared = self._whole.addressing.module
        return (
            list(shared.offsets) if shared and any(one in shared.offsets for one in layout.frame.space.placed) else []
        )

    def _needs_dynamic_symbol(self, layout: Layout, names: list[str]) -> bool:
        """`names` are those by which the kernel itself knows dynamic LDS."""
        if any(one.kind == "dynamic" for one in layout.looked_up):
            return True
        # LTO may move the user's own symbol into a callee, where the backend takes it for address 0.
        if names and layout.frame.kernel.function.calls_functions:
            return True
        # The backend gives the frame's end to an external global, and takes any two globals for different memory.
        entities = [self._globals[name] for name in names if name != FRAME_SIZE]
        return len(entities) > 1 or any(
            entity.is_definition or entity.storage is None or entity.storage.address is not None for entity in entities
        )

    def _to_clear(self, layout: Layout, places: Mapping[Variable, Place], variable: Variable) -> Place:
        if place := self._homes.in_kernel(layout, places, variable):
            return place
        address, name = layout.frame.space.placed[variable], variable.symbol.name
        align = alignment_at(address, MOST_SUPER_ALIGN)
        if self._unit.symbols.get(name) == variable.symbol:
            return Place("", "global", base=name, align=align)
        return Place("", "address", address, align=align)

    def _departure(self, layout: Layout, guard: Guard, clears: bool, has_dynamic_symbol: bool) -> str:
        """Why llc may make other code of the kernel than of the input. Another layout is only one of the causes."""
        kernel = layout.frame.kernel
        if layout.settled.departure:
            return layout.settled.departure
        if clears:
            return "it clears variables"
        if guard.stops_llc and not kernel.summary.records:
            return "llc is kept from promoting its allocas"
        if has_dynamic_symbol and not kernel.summary.declared_frame:
            return "dynamic LDS is addressed in another way than LLVM's"
        if kernel.name in self._shared_out or (self._shared_out and kernel.function.calls):
            return "work is shared out over its work-items"
        if kernel.may_fill_lds and not kernel.summary.records:
            return "the waits for its direct-to-LDS loads are stated"
        if kernel.symbol in self._whole.unannotated and not kernel.summary.records:
            return "its type claims are dropped"
        return ""


def _records(layout: Layout) -> tuple[Record, ...]:
    frame = layout.frame
    held = [frame.held[one.symbol] for one in layout.looked_up if one.symbol in frame.held]
    return tuple(dict.fromkeys([*frame.kernel.summary.records, *held, *layout.new_records]))
