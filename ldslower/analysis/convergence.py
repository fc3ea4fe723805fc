"""Proves that a whole group, or a whole wave, makes a call together and with the same operands.

A kernel is entered by all. Another function is if it is internal, and every call to it is made by all.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from ldslower.amdgpu.launch import Launch, launch_of
from ldslower.amdgpu.target import Machine
from ldslower.analysis.instructions import matches_parameters
from ldslower.analysis.module import Analyses
from ldslower.analysis.synchronisation import Synchronisation, uses_convergence_tokens
from ldslower.analysis.uniformity import Scope, Uniformity
from ldslower.callgraph.local import MOST_CALL_DEPTH
from ldslower.ir.entities import Function
from ldslower.ir.instructions import Instruction
from ldslower.ir.values import Value

_MEMBERS = {"group": "work-items of the group", "wave": "lanes of the wave"}


@dataclass(frozen=True)
class Entry:
    """How a function is entered, when all enter it together."""

    uniformity: Uniformity
    kernels: tuple[Function, ...]
    launch: Launch


class Convergence:
    """Carries uniformity from the kernels of one module down to the functions whose callers are all known."""

    def __init__(self, analyses: Analyses, machine: Machine) -> None:
        self.analyses = analyses
        self._machine = machine
        self._synchronisation = Synchronisation(analyses)
        self._entries: dict[tuple[Function, Scope], Entry | str] = {}
        self._obstacles_in_callers: dict[Function, str] = {}
        self._depth = 0

    def launch(self, function: Function, scope: Scope) -> Launch:
        return self._proved(function, scope).launch

    def obstacle(self, function: Function, call: Instruction, scope: Scope, pointers: Iterable[Value]) -> str:
        """Why the call is not known to be the same work for all; empty if it is."""
        entry = self._entry(function, scope)
        if isinstance(entry, str):
            return entry
        if not entry.uniformity.is_reached_by_all(call):
            return f"not all {_MEMBERS[scope]} are known to reach it"
        if not all(map(self.analyses.facts(function).is_shared, pointers)):
            return "it may touch private memory, of which each work-item has its own"
        for operand in call.operands:
            if not entry.uniformity.is_uniform(operand):
                return f"{operand.spelling} may differ between the {_MEMBERS[scope]}"
        return ""

    def obstacle_to_barrier(self, function: Function, call: Instruction) -> str:
        """What forbids a new barrier at a call that has no `obstacle` for the group, here or in any caller."""
        if function not in self._obstacles_in_callers:
            above = (self.obstacle_to_barrier(*site) for site in self.analyses.callers.of(function.name))
            self._obstacles_in_callers[function] = next(filter(None, above), "")
        here = self._synchronisation.obstacle_to_barrier(self._proved(function, "group").uniformity, call)
        return here or self._obstacles_in_callers[function]

    def _proved(self, function: Function, scope: Scope) -> Entry:
        entry = self._entry(function, scope)
        assert isinstance(entry, Entry), entry
        return entry

    def _entry(self, function: Function, scope: Scope) -> Entry | str:
        if (function, scope) not in self._entries:
            self._entries[function, scope] = f"@{function.name} is recursive, or too deep in calls"
            if self._depth < 2 * MOST_CALL_DEPTH:
                self._depth += 1
                self._entries[function, scope] = self._prove(function, scope)
                self._depth -= 1
        return self._entries[function, scope]

    def _prove(self, function: Function, scope: Scope) -> Entry | str:
        if uses_convergence_tokens(function):
            return f"@{function.name} uses convergence control tokens"
        if reason := self.analyses.callers.why_unknown(function):
            return reason
        uniform = {parameter.name for parameter in function.parameters}
        kernels = [function] if function.is_kernel else []
        # A wave's lanes load at one instant. Waves agree on what they load only if barriers alone order them.
        trusts_loads = scope == "wave" or not self._synchronisation.may_wait(function)
        for caller, call in self.analyses.callers.of(function.name):
            entry = self._entry(caller, scope)
            if isinstance(entry, str):
                return entry
            if not entry.uniformity.is_reached_by_all(call):
                return f"not all {_MEMBERS[scope]} are known to reach the call in @{caller.name}"
            if not matches_parameters(call, function):
                return f"the call in @{caller.name} does not match the parameters of @{function.name}"
            uniform &= entry.uniformity.uniform_parameters_of(function, call)
            kernels += entry.kernels
            trusts_loads &= entry.uniformity.trusts_loads
        if not kernels:
            return f"no kernel calls @{function.name}"
        distinct = tuple(dict.fromkeys(kernels))
        launch = launch_of(function, distinct, self._machine)
        uniformity = self.analyses.uniformity(function, uniform, trusts_loads, launch if scope == "wave" else None)
        return Entry(uniformity, distinct, launch)
