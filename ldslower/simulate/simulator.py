"""The way into the simulator.

simulator = Simulator(Analyses(module), machine, options)
for kernel in simulator.kernels:
    simulation = simulator.simulate(kernel)         # or at a `Launch` that the caller has found
    simulation.trace.events, simulation.trace.ordering
    simulation.cost, simulation.sites               # bank cycles
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial, reduce
from operator import or_
from typing import Literal

import numpy as np

from ldslower.amdgpu import intrinsics
from ldslower.amdgpu.banks import takes_unaligned_addresses
from ldslower.amdgpu.launch import check_launch
from ldslower.amdgpu.patterns import setting_for
from ldslower.amdgpu.target import MOST_WORK_ITEMS, Machine, Shape, declared_frame, shape_for
from ldslower.analysis.module import Analyses
from ldslower.callgraph.calls import is_complete
from ldslower.formats import records
from ldslower.graphs import reverse_postorder
from ldslower.ir import types
from ldslower.ir.body import Body
from ldslower.ir.debuginfo import Position
from ldslower.ir.entities import Function, Variable
from ldslower.ir.instructions import Instruction
from ldslower.options import Options
from ldslower.simulate.address_map import ADDRESSED, DYNAMIC, AddressMap
from ldslower.simulate.builtins import axes_read_by
from ldslower.simulate.completing import assumed_groups, completed
from ldslower.simulate.cycles import Cost, Picture, costs_of, picture_of
from ldslower.simulate.events import Access, Barrier, CutLoop, Fence, Region, Site, Unseen
from ldslower.simulate.guessing import SAMPLES, guess_group
from ldslower.simulate.holders import DYNAMIC_NAME, Holder, Holders
from ldslower.simulate.interpreter import MOST_WORK, Interpreter
from ldslower.simulate.lanes import DATA, MADE_UP, SAMPLED, STEERED, UNKNOWN
from ldslower.simulate.launch import Group, Launch
from ldslower.simulate.program import PreparedFunction
from ldslower.simulate.remap_costs import RemapCosts
from ldslower.simulate.state import State
from ldslower.simulate.steering import Steering
from ldslower.simulate.trace import Trace
from ldslower.simulate.uses import Uses
from ldslower.simulate.widths import Transfer, transfers_of
from ldslower.simulate.world import Sample, World

_ENOUGH_COVERAGE = 0.9
_ENOUGH_WORK = 10_000
_MOST_WITH_A_BLIND_SPOT = 0.99
_MOST_REVERSALS = 2
_SIDE_OF_A_TILE = 16
_ZEROS, _ONES, _LAST = Sample(0, 0, 0, 1), Sample(1, 0, 0, 1), Sample(4096, 0, -1, 4)


@dataclass(frozen=True)
class SiteCost:
    """What one instruction, reached through one chain of calls, costs in one variable."""

    site: Site
    holder: Holder
    cost: Cost
    worst: Transfer
    """The execution that loses the most cycles."""
    group: Group

    @cached_property
    def picture(self) -> Picture:
        return picture_of(self.worst, self.group)

    @property
    def depends_on(self) -> Literal["ids", "samples", "data"]:
        """The least certain input of the address. Loop counters count as ids."""
        return "data" if self.worst.depends & (DATA | STEERED) else "samples" if self.worst.depends & SAMPLED else "ids"


def on_worst_line(sites: Sequence[SiteCost], place_of: Callable[[SiteCost], Position | None]) -> list[SiteCost]:
    """The accesses to one variable, on one line of the source, that together lose the most cycles."""
    lines: dict[object, list[SiteCost]] = defaultdict(list)
    for site in sites:
        place = place_of(site)
        lines[site.holder, (place.file, place.line) if place else site.site].append(site)
    return max(lines.values(), key=lambda listed: sum(site.cost.lost for site in listed))


class Simulator:
    """Simulates the kernels of one module, which may be lowered. It reads the options that describe launches."""

    def __init__(self, analyses: Analyses, machine: Machine, options: Options) -> None:
        self.analyses = analyses
        self.module = analyses.module
        self.machine = machine
        self.options = options
        self.address_map = AddressMap(self.module)
        self._programs: dict[Function, PreparedFunction] = {}
        self._reached: dict[Function, list[Function | Variable]] = {}
        self._axes_read_by = cache(partial(axes_read_by, bodies=analyses.bodies))

    @cached_property
    def kernels(self) -> list[Function]:
        """The kernels that may use LDS, if only in code that is not in sight."""
        defined = (function for function in self.module.functions.values() if function.is_definition)
        return [function for function in defined if function.is_kernel and self._uses_lds(function)]

    def _uses_lds(self, kernel: Function) -> bool:
        if any(declared_frame(kernel.attributes)[:1]) or kernel.attachment(records.FRAME):
            return True
        is_in_sight = any(parameter.type.space == types.LDS for parameter in kernel.parameters) or any(
            entity.is_lds if isinstance(entity, Variable) else entity.name == intrinsics.DYNAMIC_MARKER
            for entity in self.reached_by(kernel)
        )
        return is_in_sight or not is_complete(self.module, self.analyses.bodies, kernel)

    def reached_by(self, kernel: Function) -> list[Function | Variable]:
        """The kernel, and all that it mentions, however indirectly."""
        if kernel not in self._reached:
            self._reached[kernel] = reverse_postorder(kernel, self._mentions.__getitem__)
        return self._reached[kernel]

    def functions_of(self, kernel: Function) -> list[Function]:
        """The definitions among those."""
        return [one for one in self.reached_by(kernel) if isinstance(one, Function) and one.is_definition]

    @cached_property
    def _mentions(self) -> dict[Function | Variable, list[Function | Variable]]:
        entities: dict[str, Function | Variable] = {**self.module.variables, **self.module.functions}
        return {
            entity: [entities[one.name] for one in entity.references if one.name in entities]
            for entity in entities.values()
        }

    def program(self, function: Function) -> PreparedFunction:
        if function not in self._programs:
            self._programs[function] = PreparedFunction(self.analyses.flow(function))
        return self._programs[function]

    def shape_of(self, kernel: Function) -> Shape:
        return shape_for(self.machine, kernel.attributes, kernel.required_sizes)

    def axes_of(self, kernel: Function) -> set[int]:
        """The axes whose work-item ids the kernel or its callees read."""
        return set[int]().union(*map(self._axes_read_by, self.functions_of(kernel)))

    def stated_launch(self, kernel: Function) -> Launch:
        """The first of those that the options and the kernel's attributes give."""
        return self.launches_of(kernel)[0]

    def launches_of(self, kernel: Function, found: Sequence[Launch] = ()) -> list[Launch]:
        """The distinct launches among those `found` in the program, completed by the options and the attributes."""
        assumed = assumed_groups(kernel.name, self.options)
        return completed(found, self._required_launch(kernel), assumed, self.shape_of(kernel))

    def _required_launch(self, kernel: Function) -> Launch:
        shape, dynamic_bytes = self.shape_of(kernel), setting_for(kernel.name, self.options.dynamic_sizes)
        if option := setting_for(kernel.name, self.options.launches):
            check_launch(kernel.name, shape, option)
        sizes = option or shape.sizes
        if sizes is None and shape.fewest_items == shape.most_items and self.axes_of(kernel) <= {0}:
            sizes = shape.most_items, 1, 1
        if sizes is None or math.prod(sizes) > MOST_WORK_ITEMS:
            return Launch(dynamic_bytes=dynamic_bytes)
        return Launch(sizes, dynamic_bytes=dynamic_bytes, origin="option" if option else "attribute")

    def simulate(self, kernel: Function, launch: Launch | None = None) -> "Simulation":
        """The result is not cached, since it holds every event. It does its runs when they are first asked for."""
        return Simulation(self, kernel, launch or self.stated_launch(kernel))


class Simulation:
    """The runs of one kernel at one launch, and what their accesses cost."""

    def __init__(self, simulator: Simulator, kernel: Function, launch: Launch) -> None:
        self.launch = launch
        self.kernel = kernel
        self._simulator = simulator
        self._functions = simulator.functions_of(kernel)
        variables = [found for found in simulator.reached_by(kernel) if isinstance(found, Variable) and found.is_lds]
        self._regions = self._first_regions([found for found in variables if found.name != records.GUARD])
        self._holders = Holders(simulator.module, kernel, variables, self._regions[ADDRESSED])
        self._traces: dict[Sample, Trace] = {}
        self._contrary_traces: list[Trace] = []
        self._uses: dict[Trace, Uses] = {}

    def _first_regions(self, variables: list[Variable]) -> dict[int, Region]:
        added = self.launch.dynamic_bytes
        dynamic = next((variable for variable in variables if not variable.tail.type.size), None)
        frame = declared_frame(self.kernel.attributes)
        # Lowered code finds dynamic LDS at a plain number, so a frame has a known end only if the launch is known.
        size = frame[0] + added if frame and added is not None else None
        return {
            ADDRESSED: Region("", size),
            DYNAMIC: Region(dynamic.name if dynamic else DYNAMIC_NAME, added, dynamic, is_dynamic=True),
        }

    def _run(
        self, group: Group, sample: Sample, most_accesses: int | None = None, contrary: Instruction | None = None
    ) -> Trace:
        trace = Trace(group, self.launch.grid is not None)
        state = State(World(self.kernel, self._simulator.address_map, self.launch, sample, trace), trace, self._regions)
        with np.errstate(all="ignore"):
            Interpreter(state, Steering(state, contrary), self._simulator.program, most_accesses or MOST_WORK).run()
        return trace

    @cached_property
    def group(self) -> Group:
        """The launch's group, or a guess if the launch has none."""
        shape = self._simulator.shape_of(self.kernel)
        if self.launch.group:
            return Group(self.launch.group, shape.wave, shape.processor_name, is_guess=False)
        axes = self._simulator.axes_of(self.kernel)
        group, trace = guess_group(shape, axes, lambda guess, most: self._run(guess, SAMPLES[0], most))
        self._traces[SAMPLES[0]] = trace
        return group

    def _trace_of(self, sample: Sample) -> Trace:
        group = self.group
        if sample not in self._traces:
            self._traces[sample] = self._run(group, sample)
        return self._traces[sample]

    def under(self, sample: Sample) -> "Simulation":
        """A simulation of the same group whose cycles are counted under this sample."""
        other = Simulation(self._simulator, self.kernel, self.launch)
        other.group = self.group
        other.trace = other._trace_of(sample)
        return other

    @cached_property
    def traces(self) -> list[Trace]:
        """A run for each sample in turn, until most LDS instructions are reached or enough work is spent."""
        traces, seen = [], set[Instruction]()
        for sample in SAMPLES:
            traces.append(self._trace_of(sample))
            seen |= _reached(traces[-1].accesses)
            is_enough = seen and self._share(seen) >= _ENOUGH_COVERAGE
            if is_enough or not traces[0].depends & MADE_UP or sum(trace.work for trace in traces) > _ENOUGH_WORK:
                break
        return traces

    @cached_property
    def varied_traces(self) -> list[Trace]:
        """`traces`, with a second run added if there is only one and its accesses or barriers depend on a sample."""
        first = self.traces[0]
        depends = [access.depends | access.control for access in first.accesses]
        depends += [event.control for event in first.events if isinstance(event, Barrier | Fence)]
        if len(self.traces) > 1 or not any(bits & SAMPLED for bits in depends):
            return self.traces
        return [*self.traces, self._trace_of(SAMPLES[1])]

    @cached_property
    def rare_traces(self) -> list[Trace]:
        """Runs of what the samples miss: arguments of 0 that skip barriers, and the other side of a branch on data."""
        first, traces = self.traces[0], []
        guards = reduce(or_, (event.control for event in first.events if isinstance(event, Barrier)), 0)
        if first.rests_on_samples(guards) and self.launch.doubted.isdisjoint(first.samples_in(guards)):
            traces.append(self._trace_of(_ZEROS))
        reached = {access.site[0] for trace in self.traces for access in trace.accesses}
        wanted = dict.fromkeys(
            branch for branch, block in dict.fromkeys(first.untaken) if self._leads_on(branch, block, reached)
        )
        self._contrary_traces = [self._run(self.group, SAMPLES[0], None, one) for one in list(wanted)[:_MOST_REVERSALS]]
        return traces + self._contrary_traces

    def _leads_on(self, branch: Instruction, block: str, reached: set[Instruction]) -> bool:
        """Does a block lead to LDS accesses that no run has made, before the branch's two sides join?"""
        program = self._simulator.program(self.body_of(branch).function)
        between = program.flow.reachable([block], program.schedule.join[branch.block])
        return any(one.block in between and one not in reached for one in program.lds_instructions)

    def fitting_traces(self) -> Iterator[Trace]:
        """Runs in which every unknown argument fits the group, as its size, a mask, a logarithm or a part of it."""
        count = self.group.count
        for number in dict.fromkeys((count, count - 1, count.bit_length() - 1, _SIDE_OF_A_TILE, self.group.wave)):
            yield self._trace_of(Sample(number, 0, 0, 4))

    @property
    def smallest_trace(self) -> Trace:
        """The run in which every unknown argument is 1."""
        return self._trace_of(_ONES)

    @property
    def last_trace(self) -> Trace:
        """The run of the last group along x."""
        return self._trace_of(_LAST)

    def uses_in(self, trace: Trace) -> Uses:
        return self._uses.setdefault(trace, Uses(trace))

    @cached_property
    def trace(self) -> Trace:
        """The run that reaches the most LDS instructions. Cycles are counted in it."""
        return max(self.traces, key=lambda trace: len(_reached(trace.accesses)))

    @cached_property
    def _instructions(self) -> set[Instruction]:
        """Those of the kernel and its callees that take an LDS pointer or are assembly for LDS."""
        return {found for function in self._functions for found in self._simulator.program(function).lds_instructions}

    @property
    def possible_writes(self) -> list[Instruction]:
        """The instructions of the kernel and its callees that may write LDS."""
        return [found for function in self._functions for found in self._simulator.program(function).possible_writes]

    @cached_property
    def coverage(self) -> float:
        """The share of the kernel's LDS instructions, with its callees', whose addresses `trace` has."""
        return self._share(_reached(self.trace.accesses))

    @property
    def total_coverage(self) -> float:
        """As `coverage`, but over all runs so far. A blind spot or a cut loop counts as an instruction not reached."""
        traces = [*self.traces, *self._traces.values(), *self._contrary_traces]
        blind = {
            event.site[0] for trace in self.traces for event in trace.events if isinstance(event, Unseen | CutLoop)
        }
        seen = _reached([access for trace in traces for access in trace.accesses])
        if not blind:
            return self._share(seen)
        return min(len(seen - blind) / len(seen | blind | self._instructions), _MOST_WITH_A_BLIND_SPOT)

    def _share(self, seen: set[Instruction]) -> float:
        return len(seen) / len(seen | self._instructions) if seen else float(not self._instructions)

    def transfers_in(self, trace: Trace) -> list[Transfer]:
        return transfers_of(trace, takes_unaligned_addresses(trace.group.processor, self._simulator.machine.system))

    @cached_property
    def transfers(self) -> list[Transfer]:
        """The accesses in the widths that llc will use."""
        return self.transfers_in(self.trace)

    def holder_of(self, access: Access | Transfer) -> Holder:
        first, last = access.start + access.pattern.lowest, access.start + access.pattern.highest + access.size - 1
        return self._holders.at(access.region, first, last)

    @property
    def body(self) -> Body:
        return self._simulator.analyses.bodies[self.kernel]

    def body_of(self, instruction: Instruction) -> Body:
        owner = next(function for function in self._functions if function.start <= instruction.start < function.end)
        return self._simulator.analyses.bodies[owner]

    def structs_around(self, holder: Holder) -> list[Variable]:
        return self._holders.structs_around(holder)

    def holder_at(self, region: Region, offset: int) -> Holder:
        return self._holders.at(region, offset, offset)

    @cached_property
    def sites(self) -> list[SiteCost]:
        """The cost of each access of `trace`. Those that lose the most cycles come first."""
        return self._sites(self.transfers)

    def sites_in(self, trace: Trace) -> list[SiteCost]:
        return self._sites(self.transfers_in(trace))

    def _sites(self, transfers: list[Transfer]) -> list[SiteCost]:
        executions: dict[tuple[Site, Region], list[tuple[Transfer, Cost]]] = defaultdict(list)
        for transfer, cost in zip(transfers, costs_of(transfers, self.group), strict=True):
            executions[transfer.site, transfer.region].append((transfer, cost))
        sites = []
        for (site, _), listed in executions.items():
            cycles = sum(transfer.count * cost.cycles for transfer, cost in listed)
            ideal = sum(transfer.count * cost.ideal for transfer, cost in listed)
            worst = max(listed, key=lambda pair: pair[1].lost)[0]
            sites.append(SiteCost(site, self.holder_of(worst), Cost(cycles, ideal), worst, self.group))
        return sorted(sites, key=lambda found: -found.cost.lost)

    @cached_property
    def cost(self) -> Cost:
        """The whole kernel's. Long loops are cut short, so the ratio of the two figures means more than either."""
        return sum((site.cost for site in self.sites), Cost())

    def accesses_of(self, holder: Holder) -> RemapCosts:
        """The accesses of one variable, ready to be costed under other layouts."""
        sites = {site.site for site in self.sites if site.holder == holder}
        chosen = [found for found in self.transfers if found.region is holder.region and found.site in sites]
        return RemapCosts(chosen, self.group, holder.start)


def _reached(accesses: list[Access]) -> set[Instruction]:
    return {access.site[0] for access in accesses if not access.depends & UNKNOWN}
