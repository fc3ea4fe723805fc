"""Proves that a whole group, or a whole wave, makes a call together and with the same operands.

A kernel is entered by all. Another function is if it is internal, and every call to it is made by all.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from ldslower.distribute.alignment import SuperAlignment
from ldslower.distribute.facts import Facts
from ldslower.distribute.hazards import Hazards
from ldslower.distribute.launch import Launch, launch_of
from ldslower.distribute.names import DYNAMIC_BASE, kind_of
from ldslower.flow.control import ControlFlow
from ldslower.flow.uniformity import Scope, Uniformity, is_plain_load
from ldslower.ir.body import Bodies
from ldslower.ir.entities import LOCAL_LINKAGES, Function, Reference
from ldslower.ir.instructions import Instruction
from ldslower.ir.module import Module
from ldslower.ir.values import Value
from ldslower.target import Machine

_MOST_CALL_DEPTH = 40
_ITEM_ID = "llvm.amdgcn.workitem.id"
_MEMBERS = {"group": "work-items of the group", "wave": "lanes of the wave"}


class _Uniformity(Uniformity):
    """Also knows gathers, loads through flat pointers that cannot be private, and a wave's place in its group."""

    def __init__(
        self, facts: Facts, launch: Launch, parameters: Collection[str], scope: Scope, trust_loads: bool
    ) -> None:
        self._facts = facts
        self._launch = launch
        self._wave = launch.wave if scope == "wave" else None
        self._trusts_memory = trust_loads
        super().__init__(ControlFlow(facts.body), parameters, scope, trust_loads)

    def _deciding_operands(self, instruction: Instruction) -> tuple[Value, ...] | None:
        reads = is_plain_load(instruction) or (kind_of(instruction.callee) == "gather" and instruction.operands)
        if reads and self._trusts_memory and self.is_reached_by_all(instruction):
            return instruction.operands if self._facts.is_shared(instruction.operands[0]) else None
        is_common = instruction.callee == DYNAMIC_BASE or self._numbers_the_wave(instruction)
        return () if is_common and self.is_reached_by_all(instruction) else super()._deciding_operands(instruction)

    def _numbers_the_wave(self, instruction: Instruction) -> bool:
        """Is it a work-item's id, without the part that tells the lanes of a wave apart?"""
        wave, sizes = self._wave, self._launch.sizes
        if wave is None or sizes is None or not instruction.parts.understood:
            return False
        if sizes[1:] != (1, 1) and (sizes[0] % wave or not self._launch.has_whole_groups):
            return False
        if instruction.opcode not in ("lshr", "udiv", "and"):
            return instruction.callee in (f"{_ITEM_ID}.y", f"{_ITEM_ID}.z")
        source, number = self._facts.operation(instruction.operands[0]), self._facts.constant(instruction.operands[1])
        if source.opcode in ("zext", "sext"):
            source = self._facts.operation(source.operands[0])
        if source.callee != f"{_ITEM_ID}.x" or number is None:
            return False
        return number >= wave.bit_length() - 1 if instruction.opcode == "lshr" else number % wave == 0


@dataclass(frozen=True)
class Entry:
    """How a function is entered, when all enter it together."""

    uniformity: Uniformity
    kernels: tuple[Function, ...]
    launch: Launch
    trusts_loads: bool


class Convergence:
    def __init__(self, module: Module, machine: Machine, alignment: SuperAlignment) -> None:
        self.module = module
        self.bodies = Bodies()
        self._machine = machine
        self._alignment = alignment
        self._hazards = Hazards(module, self.bodies)
        self._facts: dict[Function, Facts] = {}
        self._entries: dict[tuple[Function, Scope], Entry | str] = {}
        self._forbidden: dict[Function, dict[str, tuple[int, str]]] = {}
        self._inherited_hazards: dict[Function, str] = {}
        self._depth = 0

    def facts(self, function: Function) -> Facts:
        if function not in self._facts:
            self._facts[function] = Facts(self.module, self.bodies[function], self._alignment.limit)
        return self._facts[function]

    @cached_property
    def _mentions(self) -> dict[str, list[tuple[Function | None, Reference]]]:
        mentions: dict[str, list[tuple[Function | None, Reference]]] = defaultdict(list)
        for function in self.module.functions.values():
            for reference in function.references:
                mentions[reference.name].append((function, reference))
        for variable in self.module.variables.values():
            for reference in variable.references:
                mentions[reference.name].append((None, reference))
        return mentions

    def calls_to(self, function: Function) -> list[tuple[Function, Instruction]] | None:
        """None if its address is taken."""
        calls = []
        for caller, reference in self._mentions.get(function.name, ()):
            if caller is None or not reference.called or not caller.is_definition:
                return None
            call = self.bodies[caller].containing(reference.start)
            if call is None or call.callee != function.name:
                return None
            calls.append((caller, call))
        return calls

    def launch(self, function: Function, scope: Scope) -> Launch:
        return self._proved(function, scope).launch

    def obstacle(self, function: Function, call: Instruction, scope: Scope, pointers: Iterable[Value]) -> str:
        """Why the call is not known to be the same work for all; empty if it is."""
        entry = self._entry(function, scope)
        if isinstance(entry, str):
            return entry
        if not entry.uniformity.is_reached_by_all(call):
            return f"not all {_MEMBERS[scope]} are known to reach it"
        if not all(map(self.facts(function).is_shared, pointers)):
            return "it may touch private memory, of which each work-item has its own"
        for operand in call.operands:
            if not entry.uniformity.is_uniform(operand):
                return f"{operand.spelling} may differ between the {_MEMBERS[scope]}"
        return ""

    def hazard_before(self, function: Function, call: Instruction) -> str:
        """What forbids a new barrier at a call that has no `obstacle` for the group; empty if nothing does."""
        if function not in self._forbidden:
            self._forbidden[function] = self._hazards.by_block(self._proved(function, "group").uniformity)
            inherited = (self.hazard_before(*site) for site in self._callers(function))
            self._inherited_hazards[function] = next(filter(None, inherited), "")
        index, hazard = self._forbidden[function].get(call.block, (call.index, ""))
        return hazard if index < call.index else self._inherited_hazards[function]

    def _callers(self, function: Function) -> list[tuple[Function, Instruction]]:
        return [] if function.is_kernel else self.calls_to(function) or []

    def _proved(self, function: Function, scope: Scope) -> Entry:
        entry = self._entry(function, scope)
        assert isinstance(entry, Entry), entry
        return entry

    def _entry(self, function: Function, scope: Scope) -> Entry | str:
        if (function, scope) not in self._entries:
            self._entries[function, scope] = f"@{function.name} is recursive, or too deep in calls"
            if self._depth < _MOST_CALL_DEPTH:
                self._depth += 1
                self._entries[function, scope] = self._why_unknown(function) or self._prove(function, scope)
                self._depth -= 1
        return self._entries[function, scope]

    def _why_unknown(self, function: Function) -> str:
        name = f"@{function.name}"
        if function.may_contain("llvm.experimental.convergence."):
            return f"{name} uses convergence control tokens"
        if function.is_kernel:
            is_called = any(reference.called for _, reference in self._mentions.get(function.name, ()))
            return f"the kernel {name} is also called as a function" if is_called else ""
        if function.is_shader:
            return f"{name} is a graphics shader"
        if function.linkage not in LOCAL_LINKAGES:
            return f"{name} is not internal, so its callers are not all known"
        calls = self.calls_to(function)
        if calls is None:
            return f"the address of {name} is taken"
        return "" if calls else f"no kernel calls {name}"

    def _prove(self, function: Function, scope: Scope) -> Entry | str:
        uniform = {parameter.name for parameter in function.parameters}
        kernels = [function] if function.is_kernel else []
        # A wave's lanes load at one instant. Waves agree on what they load only if barriers alone order them.
        trusts_loads = scope == "wave" or not self._hazards.of(function).polls
        for caller, call in self._callers(function):
            entry = self._entry(caller, scope)
            if isinstance(entry, str):
                return entry
            if not entry.uniformity.is_reached_by_all(call):
                return f"not all {_MEMBERS[scope]} are known to reach the call in @{caller.name}"
            if [value.type for value in call.operands] != [value.type for value in function.parameters]:
                return f"the call in @{caller.name} does not match the parameters of @{function.name}"
            for parameter, argument in zip(function.parameters, call.operands, strict=True):
                is_private = argument.type.kind == "pointer" and not self.facts(caller).is_shared(argument)
                if is_private or "byval" in parameter.attributes or not entry.uniformity.is_uniform(argument):
                    uniform.discard(parameter.name)
            kernels += entry.kernels
            trusts_loads &= entry.trusts_loads
        distinct = tuple(dict.fromkeys(kernels))
        launch = launch_of(function, distinct, self._machine)
        uniformity = _Uniformity(self.facts(function), launch, uniform, scope, trusts_loads)
        return Entry(uniformity, distinct, launch, trusts_loads)
