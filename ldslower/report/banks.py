"""Describes each kernel's bank conflicts, as the simulator predicts them. Importing this imports NumPy."""

from collections.abc import Iterator, Mapping

from ldslower.amdgpu.target import Machine
from ldslower.analysis.module import Analyses
from ldslower.formats.report import Banks, LaneReport, WorstAccess
from ldslower.ir.entities import Function
from ldslower.ir.names import plain
from ldslower.options import Options
from ldslower.report.sources import ModuleSources
from ldslower.simulate.cycles import Cost
from ldslower.simulate.simulator import Simulation, Simulator, SiteCost, on_worst_line


def banks_of(module: ModuleSources, machine: Machine, options: Options) -> Mapping[str, Banks]:
    """For the kernels of a module that use LDS, by their symbols."""
    banks = {}
    for simulation in _simulations(module.prepared, machine, options):
        kernel = simulation.kernel
        cost, group = simulation.cost, simulation.group
        banks[kernel.name] = Banks(
            cycles=cost.cycles,
            ideal_cycles=cost.ideal,
            coverage=round(simulation.coverage, 3),
            group=group.sizes,
            is_group_guessed=group.is_guess,
            worst=_worst(simulation.sites, kernel, module) if cost.lost else None,
        )
    return banks


def cycles_of(prepared: Analyses, machine: Machine, options: Options) -> dict[str, int]:
    """As `banks_of`, but only the cycles."""
    return {one.kernel.name: one.cost.cycles for one in _simulations(prepared, machine, options)}


def _simulations(prepared: Analyses, machine: Machine, options: Options) -> Iterator[Simulation]:
    """Each kernel at the launch that loses the most cycles."""
    simulator, found = Simulator(prepared, machine, options), dict(options.found_launches)
    for kernel in simulator.kernels:
        launches = simulator.launches_of(kernel, found.get(kernel.name, ()))
        yield max((simulator.simulate(kernel, one) for one in launches), key=lambda one: one.cost.lost)


def _worst(sites: list[SiteCost], kernel: Function, module: ModuleSources) -> WorstAccess:
    """An unrolled loop makes many accesses of one, so those of a line are added up."""
    alike = on_worst_line(sites, lambda site: module.position_of(site.site[0]))
    site, cost = alike[0], sum((one.cost for one in alike), Cost())
    picture = site.picture
    return WorstAccess(
        variable=plain(site.holder.name_in(kernel)),
        position=str(module.position_of(site.site[0]) or "an unknown place"),
        kind=site.worst.kind,
        size=picture.size,
        depends_on=site.depends_on,
        cycles=cost.cycles,
        ideal_cycles=cost.ideal,
        ways=picture.ways,
        wave=picture.wave,
        bank_count=picture.banks,
        lanes=tuple(
            LaneReport(one.lane, one.phase, one.offset - site.holder.start, one.banks) for one in picture.lanes
        ),
    )
