"""Which values are the same, for one work-item, every time that it computes them."""

from collections.abc import Collection

from ldslower.analysis.control import ControlFlow
from ldslower.analysis.instructions import intrinsic_of, is_pure, reads_constant_memory
from ldslower.ir.values import Value


class Invariance:
    """Answers for the values of one function. An answer of True is certain."""

    def __init__(self, flow: ControlFlow, invariant_parameters: Collection[str], runs_once: bool) -> None:
        """With `runs_once` the function is a kernel, so a value that it computes outside any loop is invariant."""
        self._flow = flow
        self._runs_once = runs_once
        self._invariant = set(invariant_parameters)
        self._varying: set[str] = set()

    def holds_for(self, value: Value) -> bool:
        holds = self._search(value)
        if not holds and value.kind == "local":
            self._varying.add(value.name)
        return holds

    def _search(self, value: Value) -> bool:
        seen, pending = set(), [value]
        while pending:
            value = pending.pop()
            if value.is_undefined:
                return False
            if value.kind != "local" or value.name in self._invariant or value.name in seen:
                continue
            seen.add(value.name)
            definition = self._flow.body.definitions.get(value.name)
            if definition is None or value.name in self._varying:
                return False
            if self._runs_once and self._flow.loop_depth.get(definition.block) == 0:
                continue
            intrinsic = intrinsic_of(definition)
            is_fixed = intrinsic is not None and intrinsic.result == "work-item"
            if not (is_fixed or is_pure(definition) or reads_constant_memory(definition)):
                return False
            pending += definition.operands
        self._invariant |= seen
        return True
