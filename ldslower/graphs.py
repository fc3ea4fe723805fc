"""networkx, imported when it is first used, and the one walk that runs without it.

That import is a third of a short run, and a build system starts `apply`, which needs no graph, once for each module.
"""

from collections.abc import Callable, Hashable, Iterable
from importlib import import_module
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    import networkx
else:

    class _OnFirstUse:
        def __getattr__(self, name: str) -> object:
            return getattr(import_module("networkx"), name)

    networkx = _OnFirstUse()

__all__ = ["networkx", "reverse_postorder"]

_Node = TypeVar("_Node", bound=Hashable)


def reverse_postorder(entry: _Node, successors: Callable[[_Node], Iterable[_Node]]) -> list[_Node]:
    """The nodes that `entry` reaches. Successors are visited in the order given."""
    order, seen = [], {entry}
    stack = [(entry, iter(successors(entry)))]
    while stack:
        following = next((node for node in stack[-1][1] if node not in seen), None)
        if following is None:
            order.append(stack.pop()[0])
        else:
            seen.add(following)
            stack.append((following, iter(successors(following))))
    return order[::-1]
