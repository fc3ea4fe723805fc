"""The control flow of one function."""

from collections.abc import Iterable
from functools import cached_property

import networkx

from ldslower.analysis.instructions import intrinsic_of
from ldslower.graphs import reverse_postorder
from ldslower.ir.body import Body
from ldslower.ir.instructions import Instruction

EXIT = ""
"""Stands for the end of the function. No block has this name."""


class ControlFlow:
    """The blocks of a function, by name, and the edges between them. Unreachable blocks are left out."""

    def __init__(self, body: Body) -> None:
        self.body = body
        self.entry = body.entry.name
        self.successors = {name: block.successors for name, block in body.blocks.items()}
        self.order = reverse_postorder(self.entry, lambda name: reversed(self.successors[name]))
        self.successors = {name: self.successors[name] for name in self.order}

    @cached_property
    def _graph(self) -> "networkx.DiGraph[str]":
        return networkx.DiGraph(dict[str, Iterable[str]](self.successors))

    @cached_property
    def predecessors(self) -> dict[str, list[str]]:
        return {name: list(self._graph.predecessors(name)) for name in self.order}

    def terminator(self, name: str) -> Instruction:
        return self.body.blocks[name].instructions[-1]

    @cached_property
    def loops(self) -> list[set[str]]:
        """The blocks of each cycle. The blocks of a nested cycle also belong to the cycles around it."""
        rank = {name: index for index, name in enumerate(self.order)}
        if all(rank[name] < rank[successor] for name in self.order for successor in self.successors[name]):
            return []
        loops, pending = [], [set(self.order)]
        while pending:
            components = networkx.strongly_connected_components(self._graph.subgraph(pending.pop()))
            by_header = {min(component, key=rank.__getitem__): component for component in components}
            for header in sorted(by_header, key=rank.__getitem__):
                component = by_header[header]
                if len(component) > 1 or header in self.successors[header]:
                    loops.append(component)
                    pending.append(component - {header})
        return loops

    @cached_property
    def loop_depth(self) -> dict[str, int]:
        """How many cycles lie around each block."""
        depth = dict.fromkeys(self.order, 0)
        for loop in self.loops:
            for name in loop:
                depth[name] += 1
        return depth

    def _aborts(self, name: str) -> bool:
        """Does the block do nothing but trap? That ends the launch, so the other work-items do not go on either."""
        *others, last = self.body.blocks[name].instructions
        return last.opcode == "unreachable" and all(found and found.aborts for found in map(intrinsic_of, others))

    @cached_property
    def join(self) -> dict[str, str]:
        """Each block's immediate post-dominator: where work-items that part at its end meet again."""
        backwards: networkx.DiGraph[str] = networkx.DiGraph()
        backwards.add_edges_from((target, source) for source, target in self._graph.edges)
        backwards.add_node(EXIT)
        going_on = [name for name in self.order if not self._aborts(name)]
        backwards.add_edges_from((EXIT, name) for name in going_on if not self.successors[name])
        # A loop that never ends is an exit too.
        ending = networkx.descendants(backwards, EXIT)
        backwards.add_edges_from((EXIT, name) for name in going_on if name not in ending)
        dominators = networkx.immediate_dominators(backwards, EXIT)
        return {name: dominators.get(name, EXIT) for name in self.order}

    @cached_property
    def _dominators(self) -> dict[str, tuple[int, str]]:
        """Each block's place in `order`, and its immediate dominator, which comes earlier in `order`."""
        above = networkx.immediate_dominators(self._graph, self.entry)
        return {name: (rank, above.get(name, name)) for rank, name in enumerate(self.order)}

    def common_dominator(self, names: Iterable[str]) -> str:
        """The last block that lies on every path to each of these. It may be one of them."""
        found, *others = names
        for other in others:
            while found != other:
                earlier, later = sorted((found, other), key=self._dominators.__getitem__)
                found, other = earlier, self._dominators[later][1]
        return found

    def reachable(self, starts: Iterable[str], stop: str = EXIT) -> set[str]:
        """The blocks reached from `starts` without entering `stop`."""
        graph = networkx.subgraph_view(self._graph, filter_node=lambda name: name != stop)
        return set().union(*networkx.bfs_layers(graph, [name for name in starts if name != stop]))

    def region(self, name: str) -> set[str]:
        """The blocks between a branch and its join."""
        return self.reachable(self.successors[name], self.join[name])
