"""Describes each kernel's bank conflicts, as the simulator predicts them. Importing this imports NumPy."""

from collections.abc import Mapping

from ldslower.amdgpu.target import Machine
from ldslower.formats.report import Banks, LaneReport, WorstAccess
from ldslower.ir.entities import Function
from ldslower.ir.names import plain
from ldslower.options import Options
from ldslower.report.sources import ModuleSources
from ldslower.simulate.simulator import Simulator, SiteCost


def banks_of(module: ModuleSources, machine: Machine, options: Options) -> Mapping[str, Banks]:
    """For the kernels of a module that use LDS, by their symbols. Each is at the launch that loses the most cycles."""
    simulator, banks = Simulator(module.prepared, machine, options), {}
    found = dict(options.found_launches)
    for kernel in simulator.kernels:
        launches = simulator.launches_of(kernel, found.get(kernel.name, ()))
        simulation = max((simulator.simulate(kernel, one) for one in launches), key=lambda one: one.cost.lost)
        cost, group = simulation.cost, simulation.group
        banks[kernel.name] = Banks(
            cycles=cost.cycles,
            ideal_cycles=cost.ideal,
            coverage=round(simulation.coverage, 3),
            group=group.sizes,
            is_group_guessed=group.is_guess,
            worst=_worst(simulation.sites[0], kernel, module) if cost.lost else None,
        )
    return banks


def _worst(site: SiteCost, kernel: Function, module: ModuleSources) -> WorstAccess:
    picture = site.picture
    return WorstAccess(
        variable=plain(site.holder.name_in(kernel)),
        position=str(module.position_of(site.site[0]) or "an unknown place"),
        kind=site.worst.kind,
        size=picture.size,
        depends_on=site.depends_on,
        cycles=site.cost.cycles,
        ideal_cycles=site.cost.ideal,
        ways=picture.ways,
        wave=picture.wave,
        bank_count=picture.banks,
        lanes=tuple(
            LaneReport(one.lane, one.phase, one.offset - site.holder.start, one.banks) for one in picture.lanes
        ),
    )
