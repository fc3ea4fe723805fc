"""The one graph walk that is not left to networkx."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

_Node = TypeVar("_Node", bound=Hashable)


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
