"""The order in which a group that runs in lockstep takes a function's blocks.

Unlike those of `ControlFlow`, these loops are known by their headers, and these joins ignore every `unreachable`.
They are exact where control flow is reducible, and good enough for advice elsewhere.
"""

from ldslower.analysis.control import EXIT, ControlFlow
from ldslower.caching import cached_property


class Schedule:
    """Always running the waiting block of the lowest rank makes work-items that have parted meet again."""

    def __init__(self, flow: ControlFlow) -> None:
        self._flow = flow
        position = {name: index for index, name in enumerate(flow.order)}
        self.loops: dict[str, set[str]] = {}
        """The blocks of each loop, by its header."""
        self.around: dict[str, list[str]] = {name: [] for name in flow.order}
        """The headers of the loops around each block, the outermost first."""
        for header in flow.order:
            pending = [name for name in flow.predecessors[header] if position[name] >= position[header]]
            if pending:
                loop = self.loops[header] = {header}
                while pending:
                    name = pending.pop()
                    if name not in loop and position[name] > position[header]:
                        loop.add(name)
                        pending += flow.predecessors[name]
                for name in loop:
                    self.around[name].append(header)
        self.order = sorted(flow.order, key=lambda name: [position[each] for each in (*self.around[name], name)])
        self.rank = {name: 2 * index for index, name in enumerate(self.order)}
        self.next_trip = {header: max(map(self.rank.__getitem__, loop)) + 1 for header, loop in self.loops.items()}
        """The rank of each header on a back edge. It follows the whole loop, so all work-items end a trip together."""

    def priority(self, source: str, target: str) -> tuple[int, int]:
        """When work-items that take this edge run their next block. The lowest goes first."""
        # Of loops that end at the same block, the inner one goes round first.
        is_back = source in self.loops.get(target, ())
        return (self.next_trip[target], -self.rank[target]) if is_back else (self.rank[target], 0)

    @cached_property
    def join(self) -> dict[str, str]:
        """Each block's immediate post-dominator. Paths that end in `unreachable` do not count."""
        flow, number = self._flow, {name: len(self.order) - index for index, name in enumerate(self.order)}
        # Bit n of a set stands for the block of that number, and -1 for a block from which no return is known yet.
        after, has_changed = dict.fromkeys(self.order, -1), True
        while has_changed:
            has_changed = False
            for name in reversed(self.order):
                common = 0 if flow.terminator(name).opcode == "ret" else -1
                for successor in flow.successors[name]:
                    common &= after[successor] | 1 << number[successor]
                has_changed |= common != after[name]
                after[name] = common
        by_set = {after[name] | 1 << number[name]: name for name in self.order if after[name] >= 0}
        return {name: by_set.get(after[name], EXIT) for name in self.order}
