"""Which marked nodes can be reached from where, in time close to the size of the answers.

A set for every node would take memory quadratic in the call depth, and a search from every kernel would walk a
shared library once for each. So small sets are kept whole, large ones as links, and nodes that add nothing vanish.
"""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Generic, TypeVar

from ldslower.graphs import inverted, networkx, reachable

Node = TypeVar("Node", bound=Hashable)

_SMALL = 32


@dataclass(eq=False, slots=True)
class _Group(Generic[Node]):
    """A set of marked nodes: its `members`, and those of all its `links`."""

    members: frozenset[Node]
    links: "frozenset[_Group[Node]]"


class Reach(Generic[Node]):
    """Answers questions about one finished graph, given as the successors of each node."""

    def __init__(self, edges: Mapping[Node, Sequence[Node]], marked: Collection[Node]) -> None:
        self._edges = edges
        self.recursive: set[Node] = set()
        """The nodes that lie on a cycle."""
        self._nothing: _Group[Node] = _Group(frozenset(), frozenset())
        self._groups = {node: _Group(frozenset([node]), self._nothing.links) for node in marked if not edges.get(node)}
        self._interned: dict[tuple[frozenset[Node], frozenset[_Group[Node]]], _Group[Node]] = {}
        self._expanded: dict[_Group[Node], frozenset[Node]] = {}
        for component in self._components():
            targets = [target for node in component for target in edges[node]]
            if not component.isdisjoint(targets):
                self.recursive |= component
            group = self._merge([node for node in component if node in marked], targets)
            for node in component:
                self._groups[node] = group

    def _components(self) -> Iterator[set[Node]]:
        """The strongly connected ones, each after all that it reaches. Nodes without edges are left out."""
        inner = {node for node, targets in self._edges.items() if targets}
        callees = {node: inner.intersection(targets) for node, targets in self._edges.items() if targets}
        sorter = TopologicalSorter(callees)
        with suppress(CycleError):
            sorter.prepare()
        while ready := sorter.get_ready():
            yield from ({node} for node in ready)
            sorter.done(*ready)
            inner.difference_update(ready)
        # What is left lies on a cycle or above one. So only a module with recursion pays for importing networkx.
        if inner:
            graph: networkx.DiGraph[Node] = networkx.DiGraph()
            graph.add_nodes_from(inner)
            graph.add_edges_from((node, callee) for node in inner for callee in callees[node] & inner)
            # Tarjan's algorithm finishes a component after all that it reaches.
            yield from networkx.strongly_connected_components(graph)

    @cached_property
    def _predecessors(self) -> dict[Node, list[Node]]:
        return inverted(self._edges)

    @cached_property
    def _graph(self) -> "networkx.DiGraph[Node]":
        return networkx.DiGraph([(source, target) for source, targets in self._edges.items() for target in targets])

    def _merge(self, own: list[Node], targets: Iterable[Node]) -> _Group[Node]:
        below = {self._groups.get(target, self._nothing) for target in targets}
        below.discard(self._nothing)
        if not own and len(below) <= 1:
            return below.pop() if below else self._nothing
        members: set[Node] = set(own)
        links: set[_Group[Node]] = set()
        for group in below:
            if len(group.members) + len(group.links) > _SMALL:
                break
            members |= group.members
            links |= group.links
        else:
            if len(members) + len(links) <= _SMALL:
                return self._intern(frozenset(members), frozenset(links))
        return self._intern(frozenset(own), frozenset(below))

    def _intern(self, members: frozenset[Node], links: frozenset[_Group[Node]]) -> _Group[Node]:
        return self._interned.setdefault((members, links), _Group(members, links))

    def of(self, nodes: Iterable[Node]) -> frozenset[Node]:
        """The marked nodes among `nodes` and all that they reach."""
        start = self._merge([], nodes)
        if not start.links:
            return start.members
        if start not in self._expanded:
            found: set[Node] = set()
            seen, pending = {start}, [start]
            while pending:
                group = pending.pop()
                found |= group.members
                fresh = group.links - seen
                seen |= fresh
                pending += fresh
            self._expanded[start] = frozenset(found)
        return self._expanded[start]

    def below(self, nodes: Iterable[Node]) -> set[Node]:
        """`nodes` and every node that they reach, marked or not."""
        return reachable(nodes, self._edges)

    def above(self, nodes: Iterable[Node]) -> set[Node]:
        """`nodes` and every node that reaches one of them."""
        found = set(nodes)
        return reachable(found, self._predecessors) if found else found

    def parents(self, source: Node) -> dict[Node, Node]:
        """For each node that `source` reaches, the one before it on a shortest path."""
        return dict(networkx.bfs_predecessors(self._graph, source)) if source in self._graph else {}
