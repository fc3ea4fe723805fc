"""The analyses of one module, each made once and only when it is asked for."""

from collections.abc import Callable, Collection

from ldslower.amdgpu.launch import Launch
from ldslower.analysis.control import ControlFlow
from ldslower.analysis.facts import Facts
from ldslower.analysis.pointers import Pointers
from ldslower.analysis.uniformity import Uniformity
from ldslower.callgraph.local import MOST_CALL_DEPTH, Callers, visible_function
from ldslower.ir.body import Bodies
from ldslower.ir.entities import Function, Variable
from ldslower.ir.module import Module


class Analyses:
    """The cache that every pass asks. It is valid for as long as the module, whose text never changes."""

    def __init__(self, module: Module, raisable: Callable[[Variable], int] = lambda variable: 1) -> None:
        """`raisable` gives the alignment that a pass is prepared to raise a variable to."""
        self.module = module
        self.bodies = Bodies()
        self.callers = Callers(module, self.bodies)
        self.pointers = Pointers(module, self.bodies)
        self._raisable = raisable
        self._flows: dict[Function, ControlFlow] = {}
        self._facts: dict[Function, Facts] = {}
        self._uniformities: dict[tuple[Function, frozenset[str], bool, Launch | None], Uniformity] = {}
        self._keeps_uniformity: dict[Function, bool] = {}
        self._depth = 0

    def flow(self, function: Function) -> ControlFlow:
        if function not in self._flows:
            self._flows[function] = ControlFlow(self.bodies[function])
        return self._flows[function]

    def facts(self, function: Function) -> Facts:
        if function not in self._facts:
            self._facts[function] = Facts(self.module, self.bodies[function], self._raisable)
        return self._facts[function]

    def uniformity(
        self, function: Function, parameters: Collection[str], trusts_loads: bool, wave_of: Launch | None = None
    ) -> Uniformity:
        """Uniformity over the work-group, or over one wave if `wave_of` is given. `parameters` are taken as uniform.

        With `trusts_loads`, a plain load from a uniform address in shared memory is uniform. That holds in a race-free
        program whose work-items wait for each other at barriers alone: a write between two of the loads would race.
        """
        key = function, frozenset(parameters), trusts_loads, wave_of
        if key not in self._uniformities:
            self._uniformities[key] = Uniformity(
                self.flow(function), self.facts(function), self._returns_uniform_values, *key[1:]
            )
        return self._uniformities[key]

    def _returns_uniform_values(self, name: str | None) -> bool:
        """Is a function's result uniform when all its arguments are? Without inlining, even an id comes from a call."""
        function = visible_function(self.module, name)
        if function is None or self._depth > MOST_CALL_DEPTH:
            return False
        if function not in self._keeps_uniformity:
            self._keeps_uniformity[function] = False
            self._depth += 1
            inner = self.uniformity(function, [parameter.name for parameter in function.parameters], False)
            self._keeps_uniformity[function] = all(
                last.parts.understood and inner.is_reached_by_all(last) and all(map(inner.is_uniform, last.operands))
                for last in map(inner.flow.terminator, inner.flow.order)
                if last.opcode == "ret"
            )
            self._depth -= 1
        return self._keeps_uniformity[function]
