"""Follows a pointer through one function: what is derived from it, and what is done with it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

import msgspec

from ldslower.amdgpu import intrinsics
from ldslower.analysis.instructions import is_volatile, matches_parameters
from ldslower.caching import cached_property
from ldslower.callgraph.local import MOST_CALL_DEPTH, visible_function
from ldslower.decisions import Mention, Reason, because
from ldslower.ir.body import Bodies, Body
from ldslower.ir.entities import Function
from ldslower.ir.instructions import ACCESSES, CALLS, Instruction
from ldslower.ir.module import Module
from ldslower.ir.operations import PASSING
from ldslower.ir.values import Value

Role = intrinsics.Role | Literal["compare", "argument", "return"]
"""`argument` gives the pointer to a function whose body is known. For the others, see `intrinsics.Role`."""


class Use(msgspec.Struct, frozen=True):
    """One operand of one instruction that holds the pointer."""

    role: Role
    instruction: Instruction
    value: Value
    position: int
    """The index of `value` among the instruction's inputs."""

    @property
    def is_volatile(self) -> bool:
        return is_volatile(self.instruction)

    @property
    def escape_reason(self) -> Reason:
        instruction = self.instruction
        if instruction.opcode not in CALLS or instruction.parts.callee is None:
            verbs = {"store": "stored to memory", "ret": "returned", "ptrtoint": "turned into an integer"}
            return because("its address is {}", verbs.get(instruction.opcode, f"used by {instruction.opcode}"))
        unnamed = "inline assembly" if instruction.parts.callee.kind == "assembly" else "an indirect call"
        return because("its address is given to {}", Mention(instruction.callee) if instruction.callee else unnamed)


@dataclass(frozen=True)
class Web:
    """A pointer, all that one function derives from it, and every use of those."""

    names: frozenset[str]
    """The local values that may hold the pointer or one derived from it."""
    uses: tuple[Use, ...]

    @cached_property
    def values(self) -> frozenset[Value]:
        return frozenset(use.value for use in self.uses)

    def is_closed(self, instruction: Instruction) -> bool:
        """Does every pointer that a phi, a select or a comparison takes belong to the web, if it is not null?"""
        pointers = [value for value in instruction.operands if value.type.space is not None]
        return all(value in self.values or value.is_null or value.is_undefined for value in pointers)

    @cached_property
    def stays_apart(self) -> bool:
        """Can the web's values point only where its root does? A pointer that a call returns could point anywhere."""
        return all(
            self.is_closed(use.instruction) if use.role == "derive" else use.instruction.name not in self.names
            for use in self.uses
            if use.role in ("derive", "argument")
        )


class Pointers:
    """Works out the webs of one module, each only once."""

    def __init__(self, module: Module, bodies: Bodies) -> None:
        self.module = module
        self.bodies = bodies
        self._webs: dict[tuple[Function, str, bool], Web] = {}
        self._open: set[Function] = set()

    def of_local(self, function: Function, name: str) -> Web:
        return self._web(function, name, False)

    def of_global(self, function: Function, name: str) -> Web:
        return self._web(function, name, True)

    def through_callees(self, webs: Iterable[Web]) -> Iterator[Use]:
        """The uses in these webs, and those in every callee that is given one of their pointers."""
        pending, entered = list(webs), set[tuple[Function, int]]()
        for web in pending:
            for use in web.uses:
                yield use
                callee = self.module.functions[use.instruction.callee or ""] if use.role == "argument" else None
                if callee is not None and (callee, use.position) not in entered:
                    entered.add((callee, use.position))
                    pending.append(self.of_local(callee, callee.parameters[use.position].name))

    def _web(self, function: Function, name: str, is_global: bool) -> Web:
        key = function, name, is_global
        if (web := self._webs.get(key)) is None:
            self._open.add(function)
            web = self._webs[key] = self._follow(self.bodies[function], name, is_global)
            self._open.discard(function)
        return web

    def _follow(self, body: Body, root: str, is_global: bool) -> Web:
        uses = self._uses_of_global(body, root) if is_global else self._uses_of_local(body, root)
        names = set() if is_global else {root}
        for use in uses:
            result = use.instruction.name
            if result is not None and result not in names and self._derives(use):
                names.add(result)
                uses += self._uses_of_local(body, result)
        return Web(frozenset(names), tuple(uses))

    def _uses_of_local(self, body: Body, name: str) -> list[Use]:
        return [
            Use(self._role(instruction, position), instruction, value, position)
            for instruction in body.mentioning(name)
            for position, value in enumerate(instruction.inputs)
            if value.kind == "local" and value.name == name
        ]

    def _uses_of_global(self, body: Body, name: str) -> list[Use]:
        holders = {body.containing(start): None for start in body.function.offsets_of.get(name, ())}
        return [
            Use(
                self._role(instruction, position) if _points_into(value, name) else "escape",
                instruction,
                value,
                position,
            )
            for instruction in holders
            if instruction is not None and instruction.opcode != "#dbg"
            for position, value in enumerate(instruction.inputs)
            if value.kind != "metadata" and name in value.globals()
        ]

    def _derives(self, use: Use) -> bool:
        if use.role != "argument":
            return use.role == "derive"
        if use.instruction.parts.type.space is None:
            return False
        callee = self.module.functions[use.instruction.callee or ""]
        if callee in self._open or len(self._open) > MOST_CALL_DEPTH:
            return True
        return any(inner.role == "return" for inner in self.of_local(callee, callee.parameters[use.position].name).uses)

    def _role(self, instruction: Instruction, position: int) -> Role:
        opcode, parts = instruction.opcode, instruction.parts
        if not parts.understood:
            return "escape"
        if opcode in CALLS:
            return self._role_in_call(instruction, position)
        if opcode in ACCESSES and instruction.pointer is parts.operands[position]:
            return "read" if opcode == "load" else "write" if opcode == "store" else "update"
        if opcode in PASSING or (opcode in ("getelementptr", "extractelement") and position == 0):
            return "derive"
        return "compare" if opcode == "icmp" else "return" if opcode == "ret" else "escape"

    def _role_in_call(self, instruction: Instruction, position: int) -> Role:
        name = instruction.callee
        if name is None or position >= len(instruction.operands):
            return "escape"
        if intrinsic := intrinsics.intrinsic_named(name):
            return intrinsic.role(position)
        callee = visible_function(self.module, name)
        if callee is None or not matches_parameters(instruction, callee):
            return "escape"
        return "argument"


def _points_into(value: Value, name: str) -> bool:
    """Is a constant just an address computed from the global, and not something else made of it?"""
    while value.kind == "expression" and value.name in ("getelementptr", "bitcast", "addrspacecast"):
        if any(name in index.globals() for index in value.operands[1:]):
            return False
        value = value.operands[0]
    return value.kind == "global" and value.name == name
