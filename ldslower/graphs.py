"""networkx, imported when it is first used, and the walks that run without it.

That import is a third of a short run, and a build system starts ldslower once or twice for each module. So networkx
serves the call graph, where functions are recursive, and these few walks serve the control flow of every function.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import reduce
from importlib import import_module
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    import networkx
else:

    class _OnFirstUse:
        def __getattr__(self, name: str) -> object:
            return getattr(import_module("networkx"), name)

    networkx = _OnFirstUse()

__all__ = ["immediate_dominators", "inverted", "networkx", "reachable", "reverse_postorder", "strong_components"]

_Node = TypeVar("_Node", bound=Hashable)


def inverted(edges: Mapping[_Node, Iterable[_Node]]) -> dict[_Node, list[_Node]]:
    """The predecessors of each node."""
    predecessors: dict[_Node, list[_Node]] = {node: [] for node in edges}
    for source, targets in edges.items():
        for target in targets:
            predecessors.setdefault(target, []).append(source)
    return predecessors


def reachable(starts: Iterable[_Node], edges: Mapping[_Node, Iterable[_Node]]) -> set[_Node]:
    """`starts`, and all that they lead to. A node without an entry in `edges` leads nowhere."""
    seen = set(starts)
    pending = list(seen)
    while pending:
        for node in edges.get(pending.pop(), ()):
            if node not in seen:
                seen.add(node)
                pending.append(node)
    return seen


def _postorder(entry: _Node, successors: Callable[[_Node], Iterable[_Node]], seen: set[_Node]) -> list[_Node]:
    """Passes over the nodes in `seen`, and adds the others to it."""
    if entry in seen:
        return []
    seen.add(entry)
    order, stack = [], [(entry, iter(successors(entry)))]
    while stack:
        for node in stack[-1][1]:
            if node not in seen:
                seen.add(node)
                stack.append((node, iter(successors(node))))
                break
        else:
            order.append(stack.pop()[0])
    return order


def reverse_postorder(entry: _Node, successors: Callable[[_Node], Iterable[_Node]]) -> list[_Node]:
    """The nodes that `entry` reaches. Successors are visited in the order given."""
    return _postorder(entry, successors, set())[::-1]


def strong_components(edges: Mapping[_Node, Sequence[_Node]]) -> list[set[_Node]]:
    """The largest sets of nodes that all reach each other, by Kosaraju's algorithm. Every node must be a key."""
    visited: set[_Node] = set()
    finished = [node for start in edges for node in _postorder(start, edges.__getitem__, visited)]
    predecessors, assigned = inverted(edges), set[_Node]()
    found = (_postorder(node, predecessors.__getitem__, assigned) for node in reversed(finished))
    return [set(component) for component in found if component]


def immediate_dominators(entry: _Node, edges: Mapping[_Node, Sequence[_Node]]) -> dict[_Node, _Node]:
    """For each other node that `entry` reaches, by the algorithm of Cooper, Harvey and Kennedy."""
    order = reverse_postorder(entry, edges.__getitem__)
    rank, predecessors = {node: index for index, node in enumerate(order)}, inverted(edges)
    dominators = {entry: entry}

    def common(first: _Node, second: _Node) -> _Node:
        while first != second:
            if rank[first] > rank[second]:
                first = dominators[first]
            else:
                second = dominators[second]
        return first

    has_changed = True
    while has_changed:
        has_changed = False
        for node in order[1:]:
            found = reduce(common, (other for other in predecessors[node] if other in dominators))
            has_changed |= dominators.get(node) != found
            dominators[node] = found
    del dominators[entry]
    return dominators
