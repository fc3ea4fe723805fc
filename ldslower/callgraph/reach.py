"""Answers what the nodes of a call graph reach.

The planner asks of every kernel which of some *marked* nodes it reaches, such as the LDS variables. A search from each
kernel would walk a shared library once for each: where 1,000 kernels call 1,000 functions through one table,
`networkx.descendants` takes 450 ms and `Reach.of` 8 ms. So the answers are built once, callees first.

A whole set for each node would take memory quadratic in the depth of the calls. Only small sets are therefore copied
into their callers, and large ones are linked to.

networkx is imported where a graph is first built. `summarize` and `apply` often build none, and run for each module.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar

from ldslower.caching import cached_property
from ldslower.graphs import breadth_first
from ldslower.ir.entities import Function
from ldslower.ir.module import Module

if TYPE_CHECKING:
    import networkx

Node = TypeVar("Node", bound=Hashable)

_SMALL = 32


@dataclass(eq=False, slots=True)
class _Group(Generic[Node]):
    """A set of marked nodes: its `members`, and those of all its `links`."""

    members: frozenset[Node]
    links: "frozenset[_Group[Node]]"


def graph_of(targets: Mapping[Node, Iterable[Node]]) -> "networkx.DiGraph[Node]":
    import networkx

    graph: networkx.DiGraph[Node] = networkx.DiGraph()
    graph.add_nodes_from(targets)
    graph.add_edges_from([(source, target) for source, its_targets in targets.items() for target in its_targets])
    return graph


def reachable(graph: "networkx.DiGraph[Node]", starts: Iterable[Node]) -> set[Node]:
    """`starts`, which need not be in the graph, and every node that they lead to."""
    return set(breadth_first(starts, lambda node: graph.successors(node) if node in graph else ()))


class Reach(Generic[Node]):
    """Answers questions about a graph that no longer changes. A node that is not in the graph has no edges."""

    def __init__(self, graph: "networkx.DiGraph[Node]", marked: Collection[Node]) -> None:
        self._graph = graph
        self._nothing: _Group[Node] = _Group(frozenset(), frozenset())
        self._groups = {node: _Group(frozenset([node]), self._nothing.links) for node in marked}
        self._interned: dict[tuple[frozenset[Node], frozenset[_Group[Node]]], _Group[Node]] = {}
        self._expanded: dict[_Group[Node], frozenset[Node]] = {}
        for component in self._components if marked else ():
            if targets := [target for node in component for target in graph.successors(node)]:
                group = self._merge([node for node in component if node in marked], targets)
                self._groups.update(dict.fromkeys(component, group))

    @cached_property
    def _components(self) -> list[set[Node]]:
        """The strongly connected components. networkx gives each after all that it reaches, and a test checks that."""
        import networkx

        return list(networkx.strongly_connected_components(self._graph))

    @cached_property
    def recursive(self) -> set[Node]:
        """The nodes that lie on a cycle."""
        import networkx

        cycles = (component for component in self._components if len(component) > 1)
        return set(networkx.nodes_with_selfloops(self._graph)).union(*cycles)

    def _merge(self, own: list[Node], targets: Iterable[Node]) -> _Group[Node]:
        """The set of `own` and all the marked nodes that `targets` reach."""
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
                return self._intern(frozenset(members), frozenset(links) or self._nothing.links)
        return self._intern(frozenset(own), frozenset(below))

    def _intern(self, members: frozenset[Node], links: frozenset[_Group[Node]]) -> _Group[Node]:
        if (group := self._interned.get((members, links))) is None:
            group = self._interned[members, links] = _Group(members, links)
        return group

    def of(self, nodes: Iterable[Node]) -> frozenset[Node]:
        """The marked nodes among `nodes` and all that they reach."""
        start = self._merge([], nodes)
        if not start.links:
            return start.members
        if start not in self._expanded:
            groups = breadth_first([start], lambda group: group.links)
            self._expanded[start] = self._nothing.members.union(*[group.members for group in groups])
        return self._expanded[start]

    def below(self, nodes: Iterable[Node]) -> set[Node]:
        """`nodes` and every node that they reach, marked or not."""
        return reachable(self._graph, nodes)

    def above(self, nodes: Iterable[Node]) -> set[Node]:
        """`nodes` and every node that reaches one of them."""
        return reachable(self._graph.reverse(copy=False), nodes)

    def parents(self, source: Node) -> dict[Node, Node]:
        """For each node that `source` reaches, the one before it on a shortest path."""
        import networkx

        return dict(networkx.bfs_predecessors(self._graph, source)) if source in self._graph else {}


def direct_reach(module: Module, marked: Collection[str], marks_of: Callable[[Function], Iterable[str]]) -> Reach[str]:
    """Which of the `marked` names each function reaches by direct calls. `marks_of` gives those that it has itself."""
    targets = {name: (*function.called_names, *marks_of(function)) for name, function in module.functions.items()}
    return Reach(graph_of(targets), marked)
