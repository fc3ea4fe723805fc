"""Puts one module's plan together."""

from collections.abc import Collection

from ldslower.amdgpu.launch import Launches
from ldslower.formats.plans import ModulePlan, Place
from ldslower.formats.records import tag_of
from ldslower.formats.summaries import FunctionSummary
from ldslower.layout.link.symbols import Symbol, Unit
from ldslower.layout.link.variables import Variable
from ldslower.layout.plan.model import KernelPlan, Placement
from ldslower.layout.plan.split.boundary import boundary_of
from ldslower.layout.plan.split.fixed import FixedPlanner
from ldslower.layout.plan.split.homes import HomePlanner
from ldslower.layout.plan.split.kernels import KernelPlanner
from ldslower.layout.plan.split.whole import Whole


def split_off(whole: Whole, unit: Unit, late_launches: Launches) -> tuple[ModulePlan, list[KernelPlan]]:
    """Gives the module's edits, and its kernels' frames as people read them."""
    program, summary = whole.program, unit.summary
    homes, symbols = HomePlanner(whole, unit), FixedPlanner(whole, unit)
    kernels, edits, frames = KernelPlanner(whole, unit, homes), [], []
    common: dict[Variable, Placement] = {}
    for layout in whole.layouts[unit]:
        edit, departure = kernels.edit(layout)
        edits.append(edit)
        frames.append(layout.plan(edit, whole.tables.constants, departure, common))
    functions = [one for one in summary.functions if one.is_definition and not one.kernel]
    left_alone = [one.name for one in functions if unit.symbols[one.name] in program.calls.reached_by_shaders]
    replaced = tuple(one.name for one in functions if one.name in unit.overridden)
    skipped = {*left_alone, *whole.traps[unit], *replaced}
    in_functions = _places_in([one for one in functions if one.name not in skipped], program.names[unit], homes)
    homes.add_callee_slices()
    homes.complete_earlier_tables()
    zeroed = [one.name for one in summary.globals if one.storage and one.storage.zeroed]
    plan = ModulePlan(
        unit.name,
        summary.digest,
        summary.machine,
        summary.distribute,
        structs=tuple(homes.structs),
        tables=tuple(homes.tables),
        fixed=tuple(symbols.fixed.values()),
        pins=symbols.pins,
        everywhere=symbols.aliases,
        in_functions=in_functions,
        kernels=tuple(edits),
        slices=tuple(homes.slices),
        untrue=whole.untrue.within(unit),
        traps=tuple(whole.traps[unit]),
        left_alone=tuple(left_alone),
        unreached=() if program.is_whole else tuple(whole.unreached(unit)),
        cleared=tuple((name, tag_of(unit.symbols[name])) for name in zeroed),
        super_align=summary.super_align,
        prepared_digest=summary.prepared_digest,
        unannotated=_defined_among(unit, whole.unannotated),
        dead=_defined_among(unit, whole.dead),
        launches=summary.launches,
        late_launches=late_launches,
        replaced=replaced,
        boundary=boundary_of(whole, unit),
        relies_on_wave_size=any(one.done for other in program.units for one in other.summary.distributed),
    )
    return plan, frames


def _places_in(functions: list[FunctionSummary], names: Collection[str], homes: HomePlanner) -> tuple[Place, ...]:
    """Where the functions find each of `names` that they use."""
    used = dict.fromkeys(name for function in functions for name in (*function.mentions, *function.calls))
    return tuple(filter(None, (homes.in_function(name) for name in used if name in names)))


def _defined_among(unit: Unit, symbols: Collection[Symbol]) -> tuple[str, ...]:
    return tuple(one.name for one in unit.summary.functions if one.is_definition and unit.symbol_of(one) in symbols)
