"""Which marked nodes can be reached from where, in time close to the size of the answers.

A set for every node would take memory quadratic in the call depth, and a search from every kernel would walk a
shared library once for each. So small sets are kept whole, large ones as links, and nodes that add nothing vanish.
"""

from collections.abc import Container, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

import networkx

Node = TypeVar("Node", bound=Hashable)

_SMALL = 32


@dataclass(frozen=True, eq=False, slots=True)
class _Group(Generic[Node]):
    members: frozenset[Node]
    links: "frozenset[_Group[Node]]"


class Reach(Generic[Node]):
    def __init__(self, edges: Mapping[Node, Iterable[Node]], marked: Container[Node]) -> None:
        self.graph: networkx.DiGraph[Node] = networkx.DiGraph()
        self.graph.add_nodes_from(edges)
        self.graph.add_edges_from((source, target) for source, targets in edges.items() for target in targets)
        self.recursive: set[Node] = set()
        """The nodes that lie on a cycle."""
        self._groups: dict[Node, _Group[Node]] = {}
        self._interned: dict[tuple[frozenset[Node], frozenset[_Group[Node]]], _Group[Node]] = {}
        self._expanded: dict[_Group[Node], frozenset[Node]] = {}
        # Tarjan's algorithm finishes a component after all that it reaches.
        for component in networkx.strongly_connected_components(self.graph):
            targets = {target for node in component for target in edges.get(node, ())}
            if not targets.isdisjoint(component):
                self.recursive |= component
            group = self._merge([node for node in component if node in marked], targets - component)
            self._groups.update(dict.fromkeys(component, group))

    def _merge(self, own: list[Node], targets: Iterable[Node]) -> _Group[Node]:
        below = {group for target in targets if (group := self._groups[target]).members or group.links}
        if not own and len(below) == 1:
            return below.pop()
        members = frozenset(own)
        if sum(len(group.members) + len(group.links) for group in below) <= 4 * _SMALL:
            members = members.union(*(group.members for group in below))
            links = frozenset(link for group in below for link in group.links)
            if len(members) + len(links) <= _SMALL:
                return self._intern(members, links)
        return self._intern(frozenset(own), frozenset(below))

    def _intern(self, members: frozenset[Node], links: frozenset[_Group[Node]]) -> _Group[Node]:
        return self._interned.setdefault((members, links), _Group(members, links))

    def of(self, nodes: Iterable[Node]) -> frozenset[Node]:
        """The marked nodes among `nodes` and all that they reach."""
        start = self._merge([], (node for node in nodes if node in self._groups))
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

    def _present(self, nodes: Iterable[Node]) -> list[Node]:
        return [node for node in set(nodes) if node in self._groups]

    def below(self, nodes: Iterable[Node]) -> set[Node]:
        """`nodes` and every node that they reach, marked or not."""
        return {node for layer in networkx.bfs_layers(self.graph, self._present(nodes)) for node in layer}

    def above(self, nodes: Iterable[Node]) -> set[Node]:
        """`nodes` and every node that reaches one of them."""
        backwards = self.graph.reverse(copy=False)
        return {node for layer in networkx.bfs_layers(backwards, self._present(nodes)) for node in layer}

    def parents(self, source: Node) -> dict[Node, Node]:
        """For each node that `source` reaches, the one before it on a shortest path."""
        return dict(networkx.bfs_predecessors(self.graph, source))
