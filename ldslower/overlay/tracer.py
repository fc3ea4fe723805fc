"""Builds a kernel's trace: the steps that all its work-items take alike."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from operator import attrgetter

from ldslower.amdgpu.target import Shape
from ldslower.analysis.control import ControlFlow
from ldslower.analysis.invariance import Invariance
from ldslower.analysis.module import Analyses
from ldslower.analysis.synchronisation import Synchronisation
from ldslower.analysis.uniformity import Uniformity
from ldslower.callgraph.local import MOST_CALL_DEPTH
from ldslower.decisions import Reason, because
from ldslower.formats.traces import MOST_STEPS, Extent, Site, Step, StepKind, Trace
from ldslower.graphs import breadth_first
from ldslower.ir.entities import Function
from ldslower.ir.instructions import CALLS, Instruction
from ldslower.overlay.activations import EVERY_VARIABLE, Activation, Activations, Event

_TOO_DEEP = because("reuse follows calls only {} deep, and a deeper one can reach it", MOST_CALL_DEPTH, kind="too deep")

_Place = tuple[str, int]
"""A function's name and an instruction's index in it."""


@dataclass(eq=False, slots=True)
class _Node:
    """A step while the trace is being built."""

    kind: StepKind = "point"
    position: int | None = None
    reads: frozenset[str] = frozenset()
    writes: frozenset[str] = frozenset()
    varying: frozenset[str] = frozenset()
    """Those of `writes` that are not known to hit the same bytes each time."""
    copies: frozenset[str] = frozenset()
    successors: list["_Node"] = field(default_factory=list)
    extent: Extent = ""
    place: _Place | None = None
    accesses: dict[str, _Place] = field(default_factory=dict)

    def absorb(self, event: Event, place: _Place, repeats: bool) -> None:
        source = event.callee.total if event.callee else event
        if not source.writes <= self.writes:
            self.accesses.update(dict.fromkeys(source.writes.difference(self.accesses), place))
            self.writes |= source.writes
        if not source.reads <= self.reads:
            self.accesses.update(dict.fromkeys(source.reads - self.reads, place))
            self.reads |= source.reads
        if source.copies:
            self.copies |= source.copies
        if not repeats and not source.writes <= self.varying:
            self.varying |= source.writes


_effects = attrgetter("reads", "writes", "varying", "copies")


class Tracer:
    """Traces the kernels of one module, and reads each callee only once for them all."""

    def __init__(self, analyses: Analyses, variables: Mapping[str, str]) -> None:
        """`variables` gives, for each name of a variable that might share bytes, the variable's own name."""
        self._analyses = analyses
        self._synchronisation = Synchronisation(analyses)
        self._activations = Activations(analyses, self._synchronisation, variables)

    def trace(
        self,
        kernel: Function,
        shape: Shape,
        sizes: Mapping[str, int],
        most: int,
        reach: Callable[[Iterable[str]], Iterable[str]],
    ) -> Trace:
        """Of the variables in `sizes`, the `most` largest are traced. `reach` tells which ones functions can name."""
        root = self._activations.of(kernel, frozenset(), shape.processor)
        activations = list(breadth_first([root], attrgetter("callees")))
        reasons: dict[str, Reason] = {}
        for activation in activations:
            for name, reason in activation.always_live.items():
                reasons.setdefault(name, reason)
        for name in reach(callee for activation in activations for callee in activation.too_deep):
            reasons.setdefault(name, _TOO_DEEP)
        everywhere = reasons.get(EVERY_VARIABLE)
        always_live = {name: why for name in sizes if (why := reasons.get(name, everywhere))}
        variables = tuple(sorted(sizes.keys() - always_live.keys()))
        if len(variables) > most:
            by_size = sorted(variables, key=lambda name: -sizes[name])
            reason = because("reuse weighs only the {} largest variables of a kernel", most)
            always_live.update(dict.fromkeys(by_size[most:], reason))
            variables = tuple(sorted(by_size[:most]))
        functions = list(dict.fromkeys(activation.function for activation in activations))
        followed = sorted(function.name for function in functions[1:])
        steps: tuple[Step, ...] = (Step("point"),)
        if len(variables) > 1:
            entry = _Walk(self._analyses, self._synchronisation, kernel).graph(root)
            steps = _numbered(entry, variables, (kernel.name, *followed))
        unfollowed = sorted({name for activation in activations for name in activation.unfollowed})
        return Trace(variables, steps, tuple(sorted(always_live.items())), tuple(followed), tuple(unfollowed))


@dataclass(frozen=True)
class _Context:
    """One function, as it is entered at one place in the trace."""

    uniformity: Uniformity
    invariance: Invariance
    by_barriers_alone: bool
    """Do the kernel's work-items wait for each other only at barriers?"""

    def place(self, instruction: Instruction) -> _Place:
        return self.uniformity.flow.body.function.name, instruction.index

    def repeats(self, instruction: Instruction) -> bool:
        if instruction.opcode != "store" or instruction.parts.flags or instruction.pointer is None:
            return False
        # A work-item that spins on a flag could delay its store until another has read the old value. The store then
        # does not end that value's life, so it counts as a rewrite only if barriers are the only way of waiting.
        return self.by_barriers_alone and self.invariance.holds_for(instruction.pointer)


class _Walk:
    """Lays out one kernel's events as a graph of steps, with the callees that synchronise inlined."""

    def __init__(self, analyses: Analyses, synchronisation: Synchronisation, kernel: Function) -> None:
        self._analyses = analyses
        self._synchronisation = synchronisation
        self._kernel = kernel
        self._by_barriers_alone = not synchronisation.may_wait(kernel)
        self._count = 0

    def graph(self, root: Activation) -> _Node:
        parameters = frozenset(parameter.name for parameter in root.function.parameters)
        entry = _Node()
        self._inline(root, entry, parameters, parameters)
        return entry

    def _position(self, context: _Context, instruction: Instruction) -> int | None:
        """The instruction's index, if it is the kernel's own and a barrier may go before it."""
        if context.uniformity.flow.body.function is not self._kernel or not self._by_barriers_alone:
            return None
        return None if self._synchronisation.obstacle_to_barrier(context.uniformity, instruction) else instruction.index

    def _inline(
        self, activation: Activation, before: _Node, uniform: frozenset[str], invariant: frozenset[str]
    ) -> _Node:
        """Appends a function's steps to `before`, and returns the node at which they end."""
        uniformity = self._analyses.uniformity(activation.function, uniform, self._by_barriers_alone)
        flow = uniformity.flow
        invariance = Invariance(flow, invariant, runs_once=activation.function is self._kernel)
        context = _Context(uniformity, invariance, self._by_barriers_alone)
        events: dict[str, list[tuple[Instruction, Event]]] = {name: [] for name in flow.order}
        for instruction, event in activation.events.items():
            events.get(instruction.block, []).append((instruction, event))
        heads = {name: _Node() for name in flow.order if name not in uniformity.divergent_blocks}
        for region in _divergent_regions(flow, uniformity):
            heads.update(dict.fromkeys(region, self._region(context, region, events)))
        self._count += len(heads)
        before.successors.append(heads[flow.entry])
        end = _Node()
        for name in flow.order:
            tail, successors = heads[name], [heads[successor] for successor in flow.successors[name]]
            if name in uniformity.divergent_blocks:
                successors = [node for node in successors if node is not tail]
            else:
                for instruction, event in events[name]:
                    tail = self._append(context, tail, instruction, event)
            if name in uniformity.divergent_branches and name not in uniformity.divergent_blocks:
                # Some work-items may take any side, so the group as a whole goes through the region.
                inside = [heads[other] for other in flow.successors[name] if other in uniformity.divergent_blocks]
                inside[0].successors += [node for node in successors if node is not inside[0]]
                # If the block ends in an `invoke`, this step comes after it, and no barrier can be written there.
                branch = flow.terminator(name)
                position = None if branch.opcode in CALLS else self._position(context, branch)
                tail, successors = self._link(tail, _Node(position=position)), inside[:1]
            tail.successors += successors if flow.successors[name] or flow.terminator(name).opcode != "ret" else [end]
        return end

    def _link(self, tail: _Node, node: _Node) -> _Node:
        self._count += 1
        tail.successors.append(node)
        return node

    def _append(self, context: _Context, tail: _Node, instruction: Instruction, event: Event) -> _Node:
        callee, position = event.callee, self._position(context, instruction)
        if callee and callee.has_order and self._count < MOST_STEPS:
            pairs = list(zip(callee.function.parameters, instruction.operands, strict=False))
            uniform = context.uniformity.uniform_parameters_of(callee.function, instruction)
            invariant = frozenset(parameter.name for parameter, value in pairs if context.invariance.holds_for(value))
            return self._inline(callee, self._link(tail, _Node(position=position)), uniform, invariant)
        node = _Node("skew" if callee and event.has_barrier else event.kind, position)
        node.extent = "instruction" if not callee else "late call" if callee.has_order else "call"
        node.place = context.place(instruction)
        node.absorb(event, node.place, context.repeats(instruction))
        if node.kind == "access":
            is_repeat = tail.kind == "access" and _effects(node) == _effects(tail)
            if is_repeat or not (node.reads or node.writes):
                return tail
        return self._link(tail, node)

    @staticmethod
    def _region(context: _Context, region: set[str], events: dict[str, list[tuple[Instruction, Event]]]) -> _Node:
        node = _Node("access", extent="branch", place=context.place(_first_branch(context.uniformity, region)))
        held = sorted((pair for name in region for pair in events[name]), key=lambda pair: pair[0].index)
        same_path = any(event.writes for _, event in held) and _takes_same_path(context, region)
        for instruction, event in held:
            if event.has_barrier and node.kind != "skew":
                node.kind, node.place = "skew", context.place(instruction)
                node.extent = "call" if event.kind == "skew" else "branch"
            if event.kind != "marker":
                node.absorb(event, context.place(instruction), same_path and context.repeats(instruction))
        return node


def _divergent_regions(flow: ControlFlow, uniformity: Uniformity) -> Iterable[set[str]]:
    """Sets of blocks that different work-items may be in at the same time."""
    if not uniformity.divergent_blocks:
        return ()
    import networkx

    graph: networkx.Graph[str] = networkx.Graph()
    for name in uniformity.divergent_blocks | uniformity.divergent_branches:
        networkx.add_path(graph, [one for one in (name, *flow.successors[name]) if one in uniformity.divergent_blocks])
    return networkx.connected_components(graph)


def _first_branch(uniformity: Uniformity, region: set[str]) -> Instruction:
    """The divergent branch that leads into a region, or else the first one in it."""
    flow = uniformity.flow
    before = {other for name in region for other in flow.predecessors[name]} & uniformity.divergent_branches
    return min(map(flow.terminator, before - region or before or region), key=lambda branch: branch.index)


def _takes_same_path(context: _Context, region: set[str]) -> bool:
    """Does each work-item go the same way through a region every time that the group comes to it?"""
    flow = context.uniformity.flow
    entries = {other for name in region for other in flow.predecessors[name]} - region
    if len(entries) != 1 or not entries <= context.uniformity.divergent_branches:
        return False
    branches = [flow.terminator(name) for name in region | entries if len(flow.successors[name]) > 1]
    return all(
        branch.opcode in ("br", "switch")
        and branch.parts.understood
        and context.invariance.holds_for(branch.operands[0])
        for branch in branches
    )


def _numbered(entry: _Node, variables: tuple[str, ...], functions: tuple[str, ...]) -> tuple[Step, ...]:
    """Turns the graph into numbered steps. It skips nodes at which nothing happens and that have only one successor."""
    index_of = {name: index for index, name in enumerate(variables)}
    function_numbers = {name: number for number, name in enumerate(functions)}

    def site(place: _Place) -> Site:
        return function_numbers[place[0]], place[1]

    def indices(names: frozenset[str]) -> tuple[int, ...]:
        return tuple(sorted([index_of[name] for name in names if name in index_of])) if names else ()

    skipped: dict[_Node, _Node] = {}

    def first_that_matters(node: _Node) -> _Node:
        passed: dict[_Node, None] = {}
        while node.kind == "point" and node.position is None and len(node.successors) == 1 and node not in passed:
            passed[node] = None
            node = skipped.get(node, node.successors[0])
        skipped.update(dict.fromkeys(passed, node))
        return node

    order, numbers, steps = [entry], {entry: 0}, []
    for node in order:
        successors: dict[int, None] = {}
        for successor in node.successors:
            successor = first_that_matters(successor) if successor.kind == "point" else successor
            if successor not in numbers:
                numbers[successor] = len(order)
                order.append(successor)
            successors[numbers[successor]] = None
        kind, where = node.kind, node.place and site(node.place)
        if not (node.reads or node.writes):
            steps.append(Step(kind, tuple(successors), position=node.position, extent=node.extent, site=where))
            continue
        rewrites = indices(node.writes - node.varying) if kind == "access" else ()
        accesses = [(index_of[name], site(place)) for name, place in node.accesses.items() if name in index_of]
        steps.append(
            Step(
                kind,
                successors=tuple(successors),
                reads=indices(node.reads),
                writes=indices(node.writes),
                rewrites=rewrites,
                copies=indices(node.copies),
                position=node.position,
                extent=node.extent,
                site=where,
                accesses=() if kind == "marker" else tuple(sorted(accesses)),
            )
        )
    return tuple(steps)
