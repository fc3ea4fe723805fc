"""The call graph of a whole program, and who may call each function."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable
from typing import Generic, Literal, TypeVar

from ldslower.caching import cached_property
from ldslower.callgraph.reach import Reach, graph_of

Node = TypeVar("Node", bound=Hashable)

Entry = Literal["kernel", "shader", "constructor", "exported"]
"""How a function can be entered without a call from the program. A destructor counts as a constructor."""


class CallGraph(Generic[Node]):
    """An edge leads from a function or a global to each function, global or variable that it may call or use.

    Add everything and call `finish` before asking anything.
    """

    def __init__(self, any_function: Node, has_every_user_of_lds: bool, has_every_caller: bool) -> None:
        """`any_function` is the node that stands between an unknown call and all functions whose address is taken."""
        self._targets: dict[Node, dict[Node, None]] = defaultdict(dict)
        self.taken: dict[Node, None] = {}
        """The functions whose address is taken."""
        self._any_function = any_function
        self._has_every_user_of_lds = has_every_user_of_lds
        self._has_every_caller = has_every_caller
        self._entries: dict[Entry, list[Node]] = defaultdict(list)

    def add_edges(self, source: Node, targets: Iterable[Node]) -> None:
        self._targets[source].update(dict.fromkeys(targets))

    def add_unknown_call(self, source: Node) -> None:
        self.add_edges(source, [self._any_function])

    def take_address(self, function: Node) -> None:
        self.taken[function] = None

    def add_entry(self, function: Node, entry: Entry) -> None:
        self._entries[entry].append(function)

    def finish(self, marked: Collection[Node]) -> None:
        """`marked` are the nodes that `reach.of` is to report."""
        self.add_edges(self._any_function, self.taken)
        self.graph = graph_of(self._targets)
        self.reach = Reach(self.graph, marked)

    def targets_of(self, source: Node) -> list[Node]:
        """What it calls or uses directly, in the order in which the edges were added."""
        return list(self._targets.get(source, ()))

    @cached_property
    def reached(self) -> set[Node]:
        """All that some kernel reaches."""
        return self.reach.below(self._entries["kernel"])

    @cached_property
    def reached_by_shaders(self) -> set[Node]:
        """All that is reached from the graphics shaders that no kernel calls."""
        return self.reach.below(shader for shader in self._entries["shader"] if shader not in self.reached)

    @cached_property
    def reached_through_pointers(self) -> set[Node]:
        return self.reach.below(self.taken)

    @cached_property
    def reached_from_outside(self) -> set[Node]:
        """All that another module could reach, if one were linked."""
        return self.reach.below([*self._entries["exported"], *self.taken])

    @cached_property
    def open(self) -> set[Node]:
        """The functions whose existing uses of LDS might come to run in a kernel or shader outside the program."""
        return self.reached_by_shaders | (set() if self._has_every_user_of_lds else self.reached_from_outside)

    @cached_property
    def with_unknown_callers(self) -> set[Node]:
        """The functions that may run in a kernel whose frame this run does not lay out. They must gain no LDS.

        That is more than `open`: a module that was left out because it has nothing to do with LDS may call them, and
        llc calls constructors from kernels of its own making. Even a whole program can hand a function's address to a
        kernel of another code object, as the callbacks of hipFFT do.
        """
        unknown = self.reached_by_shaders | self.reach.below(self._entries["constructor"])
        return unknown | (self.reached_through_pointers if self._has_every_caller else self.reached_from_outside)
