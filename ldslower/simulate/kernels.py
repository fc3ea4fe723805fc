"""The way into the evaluator.

evaluator = Evaluator(Analyses(module), machine, options)
for kernel in evaluator.kernels:
    evaluation = evaluator.evaluate(kernel)
    evaluation.cost.cycles, evaluation.cost.ideal, evaluation.coverage, evaluation.group.is_guess
    worst = evaluation.sites[0]                     # if there is any
    worst.site[0], worst.holder.name, worst.cost, worst.picture.lanes
    evaluation.accesses_of(worst.holder).best(paddings_for(type))      # see `remaps`
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ldslower.amdgpu import intrinsics
from ldslower.amdgpu.banks import takes_unaligned_addresses
from ldslower.amdgpu.launch import check_launch
from ldslower.amdgpu.patterns import setting_for
from ldslower.amdgpu.target import Machine, declared_frame, shape_for
from ldslower.analysis.module import Analyses
from ldslower.formats import records
from ldslower.graphs import reverse_postorder
from ldslower.ir import types
from ldslower.ir.body import Body
from ldslower.ir.entities import Function, Variable
from ldslower.ir.instructions import Instruction
from ldslower.options import Options
from ldslower.simulate import groups
from ldslower.simulate.builtins import axes_read_by
from ldslower.simulate.cycles import Cost, Picture, costs_of, picture_of
from ldslower.simulate.lanes import DATA, MADE_UP, SAMPLED, STEERED, UNKNOWN
from ldslower.simulate.program import PreparedFunction
from ldslower.simulate.remaps import Accesses
from ldslower.simulate.run import MOST_WORK, Run
from ldslower.simulate.state import State
from ldslower.simulate.symbols import ADDRESSED, DYNAMIC, Symbols
from ldslower.simulate.trace import DYNAMIC_NAME, Access, AccessTrace, Group, Region, Site
from ldslower.simulate.variables import Holder, Holders
from ldslower.simulate.widths import Transfer, transfers_of
from ldslower.simulate.world import SAMPLES, Sample, World

_ENOUGH_COVERAGE = 0.9
_ENOUGH_WORK = 10_000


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
    def depends_on(self) -> str:
        """`ids` (with loop counters), `samples` or `data`."""
        return "data" if self.worst.depends & (DATA | STEERED) else "samples" if self.worst.depends & SAMPLED else "ids"


class Evaluator:
    """Evaluates the kernels of one module, which may be lowered. Of the options it reads the launches and sizes."""

    def __init__(self, analyses: Analyses, machine: Machine, options: Options) -> None:
        self.analyses = analyses
        self.module = analyses.module
        self.machine = machine
        self.options = options
        self.symbols = Symbols(self.module)
        self._programs: dict[Function, PreparedFunction] = {}

    @cached_property
    def kernels(self) -> list[Function]:
        """Those that may use LDS."""
        defined = (function for function in self.module.functions.values() if function.is_definition)
        return [function for function in defined if function.is_kernel and self._uses_lds(function)]

    def _uses_lds(self, kernel: Function) -> bool:
        if any(declared_frame(kernel.attributes)[:1]) or kernel.attachment(records.FRAME):
            return True
        return any(parameter.type.space == types.LDS for parameter in kernel.parameters) or any(
            entity.is_lds if isinstance(entity, Variable) else entity.name == intrinsics.DYNAMIC_MARKER
            for entity in self.reached_by(kernel)
        )

    def reached_by(self, kernel: Function) -> list[Function | Variable]:
        """The kernel, and all that it mentions, however indirectly."""

        def mentioned(name: str) -> list[str]:
            entity = self._entity(name)
            return [reference.name for reference in entity.references] if entity else []

        return [entity for name in reverse_postorder(kernel.name, mentioned) if (entity := self._entity(name))]

    def _entity(self, name: str) -> Function | Variable | None:
        return self.module.functions.get(name) or self.module.variables.get(name)

    def program(self, function: Function) -> PreparedFunction:
        if function not in self._programs:
            self._programs[function] = PreparedFunction(self.analyses.flow(function))
        return self._programs[function]

    def evaluate(self, kernel: Function) -> "Evaluation":
        """It is not kept, since it holds every access. The work is done when its results are asked for."""
        return Evaluation(self, kernel)


class Evaluation:
    """One kernel's accesses and their cost, for one work-group."""

    def __init__(self, evaluator: Evaluator, kernel: Function) -> None:
        self.kernel = kernel
        self._evaluator = evaluator
        reached = evaluator.reached_by(kernel)
        self._functions = [entity for entity in reached if isinstance(entity, Function) and entity.is_definition]
        variables = [found for found in reached if isinstance(found, Variable) and found.is_lds]
        self._regions = self._first_regions([found for found in variables if found.name != records.GUARD])
        self._holders = Holders(evaluator.module, kernel, variables, self._regions[ADDRESSED])
        self._traces: dict[Sample, AccessTrace] = {}

    def _first_regions(self, variables: list[Variable]) -> dict[int, Region]:
        added = setting_for(self.kernel.name, self._evaluator.options.dynamic_sizes)
        dynamic = next((variable for variable in variables if not variable.tail.type.size), None)
        frame = declared_frame(self.kernel.attributes)
        # Lowered code finds dynamic LDS at a plain number, so a frame has a known end only if the launch is known.
        size = frame[0] + added if frame and added is not None else None
        return {
            ADDRESSED: Region("", size),
            DYNAMIC: Region(dynamic.name if dynamic else DYNAMIC_NAME, added, dynamic),
        }

    def _run(self, group: Group, sample: Sample, most_accesses: int = MOST_WORK) -> AccessTrace:
        trace = AccessTrace(group)
        world = World(self.kernel, self._evaluator.symbols, trace, sample)
        with np.errstate(all="ignore"):
            Run(State(world, trace, self._regions), self._evaluator.program, most_accesses).start()
        return trace

    @cached_property
    def group(self) -> Group:
        """Of several guesses, the first that the kernel's accesses fit, or else the one that they fit best."""
        evaluator, kernel = self._evaluator, self.kernel
        shape = shape_for(evaluator.machine, kernel.attributes, kernel.required_sizes)
        axes = {axis for function in self._functions for axis in axes_read_by(function, evaluator.analyses.bodies)}
        if launch := setting_for(kernel.name, evaluator.options.launches):
            check_launch(kernel.name, shape, launch)
        first, *others = groups.candidates(shape, launch, axes)
        best = likeliest = self._run(first, SAMPLES[0])
        fewest = groups.misfits(best) if others else 0
        for group in others:
            if not fewest:
                break
            trace = self._run(group, SAMPLES[0], groups.JUDGED_ACCESSES)
            if (misfits := groups.misfits(trace)) < fewest:
                best, fewest = trace, misfits
        if best is likeliest or best.is_complete:
            self._traces[SAMPLES[0]] = best
        return best.group

    def _trace_of(self, sample: Sample) -> AccessTrace:
        group = self.group
        if sample not in self._traces:
            self._traces[sample] = self._run(group, sample)
        return self._traces[sample]

    def under(self, sample: Sample) -> "Evaluation":
        """The same group, with its cycles counted under this sample."""
        other = Evaluation(self._evaluator, self.kernel)
        other.group = self.group
        other.trace = other._trace_of(sample)
        return other

    @cached_property
    def traces(self) -> list[AccessTrace]:
        """One for each of as many samples as it takes to reach most of the kernel's accesses, within the bound."""
        traces, seen = [], set[Instruction]()
        for sample in SAMPLES:
            traces.append(self._trace_of(sample))
            seen |= _evaluated(traces[-1].accesses)
            is_enough = seen and self._share(seen) >= _ENOUGH_COVERAGE
            if is_enough or not traces[0].depends & MADE_UP or sum(trace.work for trace in traces) > _ENOUGH_WORK:
                break
        return traces

    @cached_property
    def varied_traces(self) -> list[AccessTrace]:
        """Those, and at least two if an access or a barrier depends on a sample."""
        first = self.traces[0]
        depends = [access.depends | access.control for access in first.accesses] + [one.control for one in first.fences]
        if len(self.traces) > 1 or not any(bits & SAMPLED for bits in depends):
            return self.traces
        return [*self.traces, self._trace_of(SAMPLES[1])]

    @cached_property
    def trace(self) -> AccessTrace:
        """The one that reaches the most accesses. Cycles are counted in it."""
        return max(self.traces, key=lambda trace: len(_evaluated(trace.accesses)))

    @cached_property
    def _instructions(self) -> set[Instruction]:
        return {found for function in self._functions for found in self._evaluator.program(function).lds_instructions}

    @cached_property
    def coverage(self) -> float:
        """The share of the kernel's LDS instructions, with its callees', whose addresses `trace` has."""
        return self._share(_evaluated(self.trace.accesses))

    @property
    def reached(self) -> float:
        """As `coverage`, but for all the traces that were made."""
        return self._share(_evaluated([access for trace in self._traces.values() for access in trace.accesses]))

    def _share(self, seen: set[Instruction]) -> float:
        return len(seen) / len(seen | self._instructions) if seen else float(not self._instructions)

    def transfers_in(self, trace: AccessTrace) -> list[Transfer]:
        return transfers_of(trace, takes_unaligned_addresses(trace.group.processor, self._evaluator.machine.system))

    @cached_property
    def transfers(self) -> list[Transfer]:
        """The accesses in the widths that llc will use."""
        return self.transfers_in(self.trace)

    def holder_of(self, access: Access | Transfer) -> Holder:
        first, last = access.start + access.pattern.lowest, access.start + access.pattern.highest + access.size - 1
        return self._holders.at(access.region, first, last)

    @property
    def body(self) -> Body:
        return self._evaluator.analyses.bodies[self.kernel]

    def body_of(self, instruction: Instruction) -> Body:
        holder = next(function for function in self._functions if function.start <= instruction.start < function.end)
        return self._evaluator.analyses.bodies[holder]

    def structs_around(self, holder: Holder) -> list[Variable]:
        return self._holders.structs_around(holder)

    def holder_at(self, region: Region, offset: int) -> Holder:
        return self._holders.at(region, offset, offset)

    @cached_property
    def sites(self) -> list[SiteCost]:
        """Those that lose the most cycles come first."""
        return self._sites(self.transfers)

    def sites_in(self, trace: AccessTrace) -> list[SiteCost]:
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
        """Long loops are cut short, so the ratio of the two figures means more than either."""
        return sum((site.cost for site in self.sites), Cost())

    def accesses_of(self, holder: Holder) -> Accesses:
        """For costing them under another layout of the variable."""
        sites = {site.site for site in self.sites if site.holder == holder}
        chosen = [found for found in self.transfers if found.region is holder.region and found.site in sites]
        return Accesses(chosen, self.group, holder.start)


def _evaluated(accesses: list[Access]) -> set[Instruction]:
    return {access.site[0] for access in accesses if not access.depends & UNKNOWN}
