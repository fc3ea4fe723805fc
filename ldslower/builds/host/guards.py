"""What the host code says about an argument that is not a constant.

After `if (n <= 64)`, a launch never has the large `n` that the simulator would otherwise make up. A comparison with a
constant gives the argument limits. Any other test of it only shows that some values never occur.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ldslower.analysis.control import ControlFlow
from ldslower.graphs import reverse_postorder
from ldslower.ir.instructions import Instruction
from ldslower.ir.operations import Operation, operation_of
from ldslower.ir.parser import CASTS
from ldslower.ir.values import Value

_MOST_SOURCES = 64
_NARROWING = ("phi", "select", "and", "urem", "srem")
_OPPOSITES = {"lt": "ge", "le": "gt", "gt": "le", "ge": "lt", "eq": "ne", "ne": "eq"}


@dataclass(frozen=True)
class Range:
    """The values that an integer argument can have. Made-up values are never negative, so neither are these limits."""

    least: int
    most: int
    has_gaps: bool
    """May the host code rule out further values between the two?"""


class Guards:
    """The branches that decide whether one block of host code runs."""

    def __init__(self, flow: ControlFlow, block: str) -> None:
        self._flow, self._block = flow, block

    def range_of(self, argument: Value) -> Range:
        least, most, sources = 0, (1 << max(argument.type.bits - 1, 1)) - 1, self._sources(argument)
        has_gaps = self._is_narrowed(argument)
        for condition, holds in self._conditions:
            if sources.isdisjoint(self._sources(condition)):
                continue
            limits = None if holds is None else self._limits(argument, condition, holds, most)
            if limits is None or max(least, limits[0]) > min(most, limits[1]):
                has_gaps = True
            else:
                least, most = max(least, limits[0]), min(most, limits[1])
        return Range(least, most, has_gaps)

    def compares_with(self, least: int) -> bool:
        """Does some branch compare a value with a constant of at least this size?"""
        comparisons = (self._operation(condition) for condition, _ in self._conditions)
        return any(one.opcode == "icmp" and (one.operands[1].integer or 0) >= least for one in comparisons)

    def _operation(self, value: Value) -> Operation:
        return operation_of(self._flow.body, value)

    def _is_narrowed(self, value: Value) -> bool:
        """Is it a loop's counter, a choice, a remainder, a multiple or the like, which takes only some values?"""
        while (operation := self._operation(value)).opcode in CASTS:
            value = operation.operands[0]
        if operation.opcode in ("mul", "shl") and operation.operands[1].integer is not None:
            return True
        return operation.opcode in _NARROWING or operation.callee.startswith(("llvm.smin", "llvm.umin"))

    def _sources(self, value: Value) -> set[str]:
        """The value, and the nearest of those that it is computed from. A load stands for its address too."""
        found, pending = set[str](), [value]
        while pending and len(found) < _MOST_SOURCES:
            value = pending.pop(0)
            if value.kind != "literal" and value.spelling not in found:
                found.add(value.spelling)
                operation = self._operation(value)
                is_call = operation.opcode in ("call", "invoke") and not operation.callee.startswith("llvm.")
                if not is_call and value.type.kind != "pointer":
                    pending += operation.operands
        return found

    @cached_property
    def _conditions(self) -> list[tuple[Value, bool | None]]:
        """Each with whether it holds in the block, or None if that is not certain."""
        flow, rank = self._flow, {name: index for index, name in enumerate(self._flow.order)}
        earlier = {name: [one for one in flow.predecessors[name] if rank[one] < rank[name]] for name in flow.order}
        leading = set(reverse_postorder(self._block, earlier.__getitem__))
        conditions = list[tuple[Value, bool | None]]()
        for name in sorted(leading - {self._block}, key=rank.__getitem__):
            branch = flow.terminator(name)
            # An edge back to a loop's start only puts the decision off.
            leads = [label.name in leading or rank[label.name] <= rank[name] for label in branch.parts.labels]
            if branch.opcode in ("br", "switch") and branch.operands and not all(leads):
                conditions += self._split(branch.operands[0], leads[0] if self._decides(branch) else None)
        return conditions

    def _decides(self, branch: Instruction) -> bool:
        return branch.opcode == "br" and self._flow.common_dominator([branch.block, self._block]) == branch.block

    def _split(self, condition: Value, holds: bool | None) -> Iterator[tuple[Value, bool | None]]:
        """Both sides of an `and` that holds are true, and both sides of an `or` that does not are false."""
        pending = [condition]
        while pending:
            operation = self._operation(condition := pending.pop())
            if holds is not None and operation.opcode == ("and" if holds else "or"):
                pending += operation.operands
            elif (
                holds is not None
                and operation.opcode == "select"
                and operation.operands[1 + holds].integer == 1 - holds
            ):
                pending += operation.operands[0], operation.operands[2 - holds]
            else:
                yield condition, holds

    def _limits(self, argument: Value, condition: Value, holds: bool, most: int) -> tuple[int, int] | None:
        """None unless the condition compares the argument itself with a constant, which LLVM puts on the right."""
        comparison = self._operation(condition)
        if comparison.opcode != "icmp" or (bound := comparison.operands[1].integer) is None:
            return None
        predicate, left = comparison.flags[-1], comparison.operands[0]
        relation = predicate[-2:] if holds else _OPPOSITES[predicate[-2:]]
        if bound < 0 and not predicate.startswith("s"):
            return None
        if left.spelling == argument.spelling:
            below = {"lt": (0, bound - 1), "le": (0, bound), "eq": (bound, bound)}
            above = {"gt": (bound + 1, most), "ge": (bound, most), "ne": None if bound else (1, most)}
            return below.get(relation) or above.get(relation)
        # LLVM writes `a <= n && n < b` as one unsigned comparison of `n - a`.
        added = self._operation(left)
        if added.opcode == "add" and added.operands[0].spelling == argument.spelling and predicate.startswith("u"):
            offset = added.operands[1].integer
            if offset is not None and relation in ("lt", "le"):
                return -offset, bound - offset - (relation == "lt")
        return None
