"""What each node of a directed graph reaches, without a search for each of them."""

from collections import deque
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Generic, TypeVar

Node = TypeVar("Node", bound=Hashable)
Fact = TypeVar("Fact", bound=Hashable)

# Thousands of faulty kernels over one deep chain would otherwise take quadratic time to word.
_MOST_PATH_STEPS = 300_000


class Graph(Generic[Node]):
    """A directed graph that does not change. Every order that it gives follows from the order of the edges."""

    def __init__(self, edges: Mapping[Node, Iterable[Node]]) -> None:
        self.edges = {node: tuple(successors) for node, successors in edges.items()}
        inner = dict.fromkeys(successor for successors in self.edges.values() for successor in successors)
        import networkx

        graph: networkx.DiGraph[Node] = networkx.DiGraph()
        graph.add_nodes_from(inner)
        graph.add_edges_from((node, successor) for node in inner for successor in self.successors(node))
        condensed = networkx.condensation(graph)
        self.inner = tuple(inner)
        """The nodes that an edge leads to. Kernels are not among them."""
        self.components: list[set[Node]] = [
            condensed.nodes[number]["members"] for number in reversed(list(networkx.topological_sort(condensed)))
        ]
        """The strongly connected components of the inner nodes, each after all that it leads to."""

    def successors(self, node: Node) -> tuple[Node, ...]:
        return self.edges.get(node, ())

    def nearest(self, roots: Mapping[Node, str]) -> dict[Node, str]:
        """For each node that some root reaches, the label of the nearest such root."""
        labels, pending = dict(roots), deque(roots)
        while pending:
            node = pending.popleft()
            for successor in self.successors(node):
                if successor not in labels:
                    labels[successor] = labels[node]
                    pending.append(successor)
        return labels


class Reach(Generic[Node, Fact]):
    """Each inner node has a bit set of the facts that it or its descendants hold.

    Only facts of inner nodes get a bit, so a kernel's own variables do not widen the sets.
    """

    def __init__(self, graph: Graph[Node], held: Mapping[Node, Mapping[Fact, None]]) -> None:
        self._graph = graph
        self._held = held
        self._facts = list(dict.fromkeys(fact for node in graph.inner for fact in held.get(node, ())))
        self._bits = {fact: bit for bit, fact in enumerate(self._facts)}
        self._sets: dict[Node, int] = {}
        self._steps_left = _MOST_PATH_STEPS
        for component in graph.components:
            bits = self._below(component)
            for node in component:
                for fact in held.get(node, ()):
                    bits |= 1 << self._bits[fact]
            self._sets.update(dict.fromkeys(component, bits))

    def _below(self, nodes: Iterable[Node]) -> int:
        bits = 0
        for node in nodes:
            for successor in self._graph.successors(node):
                # A lone successor's set is shared, not copied.
                more = self._sets.get(successor, 0)
                bits = bits | more if bits and more else bits or more
        return bits

    def facts(self, node: Node) -> list[Fact]:
        found = dict(self._held.get(node, {}))
        digits = f"{self._sets[node] if node in self._sets else self._below([node]):b}"
        position = len(digits)
        while (position := digits.rfind("1", 0, position)) >= 0:
            found[self._facts[len(digits) - 1 - position]] = None
        return list(found)

    def _leading_to(self, fact: Fact, node: Node) -> Iterator[Node]:
        successors, bit = self._graph.successors(node), 1 << self._bits[fact]
        self._steps_left -= len(successors)
        yield from (successor for successor in successors if fact in self._held.get(successor, ()))
        yield from (successor for successor in successors if self._sets[successor] & bit)

    def path(self, start: Node, fact: Fact) -> list[Node]:
        """A path from `start` to a node that holds `fact`. Once `_MOST_PATH_STEPS` are used up, it is just `start`."""
        path, choices, seen = [start], [self._leading_to(fact, start)], {start}
        while fact not in self._held.get(path[-1], ()):
            if self._steps_left < 0:
                return [start]
            step = next((node for node in choices[-1] if node not in seen), None)
            if step is None:
                del path[-1], choices[-1]
            else:
                seen.add(step)
                path.append(step)
                choices.append(self._leading_to(fact, step))
        return path
