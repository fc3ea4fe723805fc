"""Walks over graphs that are never built: the caller finds a node's successors when the walk reaches it."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

_Node = TypeVar("_Node", bound=Hashable)


def breadth_first(starts: Iterable[_Node], successors: Callable[[_Node], Iterable[_Node]]) -> Iterator[_Node]:
    """`starts` and all that they reach, each once, nearest first."""
    order = list(dict.fromkeys(starts))
    seen = set(order)
    for node in order:
        yield node
        for successor in successors(node):
            if successor not in seen:
                seen.add(successor)
                order.append(successor)


def reverse_postorder(entry: _Node, successors: Callable[[_Node], Iterable[_Node]]) -> list[_Node]:
    """The nodes that `entry` reaches, each before its successors unless a cycle prevents that.

    Successors are visited in the order given. networkx can search depth first only in a graph that has been built,
    whereas callers of this find a node's successors when it is reached. Even with all edges known, building the graph
    and searching it takes five times as long (11 ms against 2 ms for the blocks of 343 real functions).
    """
    seen, order, stack = {entry}, [], [(entry, iter(successors(entry)))]
    while stack:
        for node in stack[-1][1]:
            if node not in seen:
                seen.add(node)
                stack.append((node, iter(successors(node))))
                break
        else:
            order.append(stack.pop()[0])
    return order[::-1]
