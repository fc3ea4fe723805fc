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
from ldslower.decisions import Mention, Reason, because
from ldslower.ir.entities import LOCAL_LINKAGES, Function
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
        self._entries: dict[tuple[Function, Scope], Entry | Reason] = {}
        self._obstacles_in_callers: dict[Function, Reason | None] = {}
        self._depth = 0

    def launch(self, function: Function, scope: Scope) -> Launch:
        return self._proved(function, scope).launch

    def obstacle(self, function: Function, call: Instruction, scope: Scope, pointers: Iterable[Value]) -> Reason | None:
        """Why the call is not known to be the same work for all; None if it is."""
        entry = self._entry(function, scope)
        if isinstance(entry, Reason):
            return entry
        if not entry.uniformity.is_reached_by_all(call):
            return because("not all {} are known to reach it", _MEMBERS[scope])
        if not all(map(self.analyses.facts(function).is_shared, pointers)):
            return because("it may touch private memory, of which each work-item has its own")
        for operand in call.operands:
            if not entry.uniformity.is_uniform(operand):
                return because("{} may differ between the {}", operand.spelling, _MEMBERS[scope])
        return None

    def obstacle_to_barrier(self, function: Function, call: Instruction) -> Reason | None:
        """What forbids a new barrier at a call that has no `obstacle` for the group, here or in any caller."""
        if function not in self._obstacles_in_callers:
            above = (self.obstacle_to_barrier(*site) for site in self.analyses.callers.of(function.name))
            self._obstacles_in_callers[function] = next(filter(None, above), None)
        here = self._synchronisation.obstacle_to_barrier(self._proved(function, "group").uniformity, call)
        return here or self._obstacles_in_callers[function]

    def _proved(self, function: Function, scope: Scope) -> Entry:
        entry = self._entry(function, scope)
        assert isinstance(entry, Entry), entry
        return entry

    def _entry(self, function: Function, scope: Scope) -> Entry | Reason:
        if (function, scope) not in self._entries:
            self._entries[function, scope] = because("@{} is recursive, or too deep in calls", function.name)
            if self._depth < 2 * MOST_CALL_DEPTH:
                self._depth += 1
                self._entries[function, scope] = self._prove(function, scope)
                self._depth -= 1
        return self._entries[function, scope]

    def _prove(self, function: Function, scope: Scope) -> Entry | Reason:
        if uses_convergence_tokens(function):
            return because("@{} uses convergence control tokens", function.name)
        if not self.analyses.callers.are_all_known(function):
            return _why_callers_are_unknown(function)
        uniform = {parameter.name for parameter in function.parameters}
        kernels = [function] if function.is_kernel else []
        # The lanes of one wave load at the same instant, and get the same value. Different waves are sure to do so only
        # if barriers are the kernel's only way of waiting.
        trusts_loads = scope == "wave" or not self._synchronisation.may_wait(function)
        for caller, call in self.analyses.callers.of(function.name):
            entry = self._entry(caller, scope)
            if isinstance(entry, Reason):
                return entry
            if not entry.uniformity.is_reached_by_all(call):
                return because("not all {} are known to reach the call in @{}", _MEMBERS[scope], caller.name)
            if not matches_parameters(call, function):
                return because("the call in @{} does not match the parameters of @{}", caller.name, function.name)
            uniform &= entry.uniformity.uniform_parameters_of(function, call)
            kernels += entry.kernels
            trusts_loads &= entry.uniformity.trusts_loads
        if not kernels:
            return because("no kernel calls @{}", function.name)
        distinct = tuple(dict.fromkeys(kernels))
        launch = launch_of(function, distinct, self._machine)
        uniformity = self.analyses.uniformity(function, uniform, trusts_loads, launch if scope == "wave" else None)
        return Entry(uniformity, distinct, launch)


def _why_callers_are_unknown(function: Function) -> Reason:
    name = Mention(function.name)
    if function.is_kernel:
        return because("the kernel {} is also called as a function", name)
    if function.is_shader:
        return because("{} is a graphics shader", name)
    if function.linkage not in LOCAL_LINKAGES:
        return because("{} is not internal, so its callers are not all known", name)
    return because("the address of {} is taken", name)
