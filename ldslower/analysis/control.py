"""The control flow of one function."""

from collections.abc import Iterable
from functools import cached_property

from ldslower.analysis.instructions import intrinsic_of
from ldslower.graphs import immediate_dominators, inverted, reachable, reverse_postorder, strong_components
from ldslower.ir.body import Body
from ldslower.ir.instructions import Instruction

EXIT = ""
"""Stands for the end of the function. No block has this name."""


class ControlFlow:
    """Blocks that the entry does not reach are left out."""

    def __init__(self, body: Body) -> None:
        self.body = body
        self.entry = body.entry.name
        self.successors = {name: block.successors for name, block in body.blocks.items()}
        self.order = reverse_postorder(self.entry, lambda name: reversed(self.successors[name]))
        self.successors = {name: self.successors[name] for name in self.order}

    @cached_property
    def predecessors(self) -> dict[str, list[str]]:
        return inverted(self.successors)

    def terminator(self, name: str) -> Instruction:
        return self.body.blocks[name].instructions[-1]

    @cached_property
    def loops(self) -> list[set[str]]:
        """The blocks of each cycle. Those of a nested one are also in the cycles around it."""
        rank = {name: index for index, name in enumerate(self.order)}
        if all(rank[name] < rank[successor] for name in self.order for successor in self.successors[name]):
            return []
        loops, pending = [], [set(self.order)]
        while pending:
            blocks = pending.pop()
            edges = {name: [other for other in self.successors[name] if other in blocks] for name in blocks}
            for component in strong_components(edges):
                header = min(component, key=rank.__getitem__)
                if len(component) > 1 or header in edges[header]:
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
        """Does the block only end the whole launch? Then no work-item goes on without those that enter it."""
        *others, last = self.body.blocks[name].instructions
        return last.opcode == "unreachable" and all(found and found.aborts for found in map(intrinsic_of, others))

    @cached_property
    def join(self) -> dict[str, str]:
        """Each block's immediate post-dominator: where work-items that part at its end meet again."""
        backwards = dict(self.predecessors)
        going_on = [name for name in self.order if not self._aborts(name)]
        backwards[EXIT] = [name for name in going_on if not self.successors[name]]
        # A loop that never ends is an exit too.
        ending = reachable([EXIT], backwards)
        backwards[EXIT] += (name for name in going_on if name not in ending)
        dominators = immediate_dominators(EXIT, backwards)
        return {name: dominators.get(name, EXIT) for name in self.order}

    @cached_property
    def _dominators(self) -> dict[str, tuple[int, str]]:
        """Each block's place in `order`, and its immediate dominator, which has an earlier one."""
        above = immediate_dominators(self.entry, self.successors)
        return {name: (rank, above.get(name, name)) for rank, name in enumerate(self.order)}

    def common_dominator(self, names: Iterable[str]) -> str:
        """The last block that lies on every way to each of these. It may be one of them."""
        found, *others = names
        for other in others:
            while found != other:
                earlier, later = sorted((found, other), key=self._dominators.__getitem__)
                found, other = earlier, self._dominators[later][1]
        return found

    def reachable(self, starts: Iterable[str], stop: str = EXIT) -> set[str]:
        """The blocks reached from `starts` without entering `stop`."""
        pending = [name for name in starts if name != stop]
        seen = set(pending)
        while pending:
            for successor in self.successors[pending.pop()]:
                if successor != stop and successor not in seen:
                    seen.add(successor)
                    pending.append(successor)
        return seen

    def region(self, name: str) -> set[str]:
        """The blocks between a branch and its join."""
        return self.reachable(self.successors[name], self.join[name])
