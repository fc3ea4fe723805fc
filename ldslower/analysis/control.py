"""The control flow of one function.

Importing networkx takes longer than linting a small kernel, so only the answers that need it import it.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ldslower.analysis.instructions import intrinsic_of
from ldslower.caching import cached_property
from ldslower.graphs import breadth_first, reverse_postorder
from ldslower.ir.body import Body
from ldslower.ir.instructions import Instruction

if TYPE_CHECKING:
    import networkx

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
        import networkx

        return networkx.DiGraph(dict[str, Iterable[str]](self.successors))

    @cached_property
    def predecessors(self) -> dict[str, list[str]]:
        predecessors: dict[str, list[str]] = {name: [] for name in self.order}
        for name, successors in self.successors.items():
            for successor in successors:
                predecessors[successor].append(name)
        return predecessors

    def terminator(self, name: str) -> Instruction:
        return self.body.blocks[name].instructions[-1]

    @cached_property
    def loops(self) -> list[set[str]]:
        """The blocks of each cycle. The blocks of a nested cycle also belong to the cycles around it."""
        rank = {name: index for index, name in enumerate(self.order)}
        if all(rank[name] < rank[successor] for name in self.order for successor in self.successors[name]):
            return []
        import networkx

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
        import networkx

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
        import networkx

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

        def before_stop(names: Iterable[str]) -> list[str]:
            return [name for name in names if name != stop]

        return set(breadth_first(before_stop(starts), lambda name: before_stop(self.successors[name])))

    def region(self, name: str) -> set[str]:
        """The blocks between a branch and its join."""
        return self.reachable(self.successors[name], self.join[name])
