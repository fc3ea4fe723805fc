"""What each function and initializer uses by itself: callees, globals, LDS, table columns and intrinsics."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from ldslower.amdgpu.intrinsics import intrinsic_named
from ldslower.check.linking import Entity, Program
from ldslower.check.reach import Graph
from ldslower.check.tables import Column, Table, columns_read, passed_on, tables_of
from ldslower.formats import records
from ldslower.ir.body import Bodies
from ldslower.ir.entities import Function, Reference, Variable
from ldslower.ir.instructions import CALLS, Instruction
from ldslower.ir.values import Value, base_and_offset

Node: TypeAlias = Entity | Literal["(a function pointer)"]
ANY_FUNCTION: Node = "(a function pointer)"
"""Stands between an indirect call and all address-taken functions, which keeps the number of edges linear."""

STATIC_SIZE = "llvm.amdgcn.groupstaticsize"
DYNAMIC_REQUEST = "ldslower.dynamic_shared_memory"
Place = Literal["kernel", "function", "initializer"]


@dataclass(frozen=True)
class Mention:
    """One module's copy of an LDS variable. The backend treats dynamic LDS differently in each place."""

    variable: Variable
    place: Place


Use: TypeAlias = Mention | Column | str
"""A string names a function whose call should not have survived lowering."""


def path_names(path: Iterable[Node]) -> tuple[str, ...]:
    names: list[str] = []
    previous = None
    for node in path:
        if not isinstance(node, str):
            # The step from a declaration to its definition is not a call.
            if previous is None or previous.name != node.name:
                names.append(node.name)
            previous = node
    return tuple(names)


class Uses:
    """The graph of calls and mentions in a program, and what each of its nodes uses without following an edge."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.bodies = Bodies()
        self.lds: dict[Node, dict[Use, None]] = defaultdict(dict)
        self.intrinsics: dict[Node, dict[str, None]] = defaultdict(dict)
        self._edges: dict[Node, dict[Node, None]] = defaultdict(dict)
        self._tables: dict[Entity, Table] = {
            table.variable: table for module in program.modules.values() for table in tables_of(module)
        }
        for entity in program.files:
            if program.winner(entity) is not entity:
                self._edges[entity][program.winner(entity)] = None
            if not program.is_live(entity):
                continue
            if isinstance(entity, Function):
                self._read_function(entity)
            elif entity.references and not (entity.is_alias or entity in self._tables or entity.is_only_metadata):
                self._read_mentions(entity, "initializer", entity.references)
        self.graph = Graph(self._edges)

    def _read_function(self, function: Function) -> None:
        place: Place = "kernel" if function.is_kernel else "function"
        taken = self._read_mentions(function, place, self._operand_mentions(function))
        called = function.called_names
        callees: list[Node] = []
        for name in called:
            # An intrinsic needs no declaration.
            if name.startswith("llvm."):
                self.intrinsics[function][name] = None
            else:
                callees += self._functions_named(function, name)
        if function.may_call_indirectly or function.header.has_personality or any(map(_callee_operand, called)):
            for call, target in self.bodies[function].calls.items():
                if target is None or _callee_operand(target):
                    callees += self.callees(function, call)
        self._edges[function].update(dict.fromkeys(callees))
        if any(map(self._is_unknown_code, callees)):
            self._edges[function].update(dict.fromkeys(taken))
        if DYNAMIC_REQUEST in called:
            self.lds[function][DYNAMIC_REQUEST] = None
        if STATIC_SIZE in called and not function.is_kernel:
            self.lds[function][STATIC_SIZE] = None

    def _is_unknown_code(self, callee: Node) -> bool:
        if isinstance(callee, str) or callee.name.startswith("llvm."):
            return False
        return not self.program.winner(callee).is_definition

    def _read_mentions(self, user: Entity, place: Place, references: list[Reference]) -> list[Function]:
        """Notes what `user` mentions without calling it. Returns the functions whose addresses it takes."""
        taken = []
        for name in dict.fromkeys(reference.name for reference in references):
            for entity in self.program.mentioned(user, name):
                if isinstance(entity, Function):
                    taken += [] if entity.is_kernel else [entity]
                elif entity.is_lds:
                    if not entity.is_constant and not entity.name.startswith(records.GUARD):
                        self.lds[user][Mention(entity, place)] = None
                elif entity in self._tables:
                    self.lds[user].update(dict.fromkeys(self._columns(user, name, entity)))
                else:
                    self._edges[user][entity] = None
        self._edges[ANY_FUNCTION].update(dict.fromkeys(taken))
        return taken

    def _columns(self, user: Entity, name: str, variable: Variable) -> list[Column]:
        """The columns that `user` may read: all of them if it is an initializer, or names the table by an alias."""
        table = self._tables[variable]
        if isinstance(user, Function) and variable.name == name and table.width > 1:
            return columns_read(table, self.bodies[user])
        return [Column(table, index) for index in range(table.width)]

    def _operand_mentions(self, function: Function) -> list[Reference]:
        """The mentions that are neither calls nor wrapped in metadata."""
        mentions = [reference for reference in function.references if not reference.called]
        if not mentions or not function.may_wrap_values:
            return mentions
        by_name = defaultdict(list)
        for reference in mentions:
            if any(map(self._may_lead_to_lds, self.program.mentioned(function, reference.name))):
                by_name[reference.name].append(reference)
        certain = self._plain_lds_operands(function, set(by_name)) if by_name else set()
        return [
            listed[0]
            for name, listed in by_name.items()
            if name in certain or any(self._is_operand(function, reference) for reference in listed)
        ]

    def _may_lead_to_lds(self, entity: Entity) -> bool:
        if isinstance(entity, Function) or entity.is_lds or entity in self._tables:
            return True
        return bool(entity.references or self.program.winner(entity).references)

    def _plain_lds_operands(self, function: Function, wanted: set[str]) -> set[str]:
        """Quickly finds some of the wanted names among the operands, without splitting a body full of debug records."""
        found: set[str] = set()
        for instruction in self.bodies.lds_instructions(
            function, lambda name, _: name[0] == "@" and name[1:] in wanted
        ):
            found.update(wanted.intersection(_operand_globals(instruction)))
            if found == wanted:
                break
        return found

    def _is_operand(self, function: Function, reference: Reference) -> bool:
        instruction = self.bodies[function].containing(reference.start)
        if instruction is None or instruction.opcode not in CALLS:
            return instruction is None or instruction.opcode != "#dbg"
        return reference.name in _operand_globals(instruction)

    def _functions_named(self, user: Function, name: str) -> list[Node]:
        """The functions that a call of `@name` may run. If it names data, that may be any function."""
        found = self.program.mentioned(user, name)
        return [entity if isinstance(entity, Function) else ANY_FUNCTION for entity in found]

    def callees(self, function: Function, call: Instruction) -> list[Node]:
        callee = call.parts.callee
        if callee is None:
            named = _operand_globals(call)
            is_direct = any(one.called and one.name in named for one in function.references)
            return [] if is_direct else [ANY_FUNCTION]
        if position := _callee_operand(call.callee):
            return [one for operand in call.operands[position] for one in self._flowing_to(function, operand)]
        flowing = self._flowing_to(function, callee)
        listing = call.attachment("callees")
        if listing is None or call.callee is not None:
            return flowing
        fields = self.program.module_of(function).metadata.fields(listing)
        names = [name for field in fields if isinstance(field, Value) for name in field.globals()]
        listed = [one for name in names for one in self._functions_named(function, name)]
        return listed if ANY_FUNCTION in flowing else [one for one in flowing if one in listed]

    def _flowing_to(self, function: Function, callee: Value) -> list[Node]:
        found: list[Node] = []
        pending, seen = [callee], set()
        while pending:
            value, offset = base_and_offset(pending.pop())
            if value.kind == "global" and not offset:
                found += self._functions_named(function, value.name)
            elif value.kind == "local":
                source = self.bodies[function].definitions.get(value.name)
                if source is None or not passed_on(source):
                    return [ANY_FUNCTION]
                pending += () if source in seen else passed_on(source)
                seen.add(source)
            elif not (value.kind == "assembly" or value.is_null or value.is_undefined):
                return [ANY_FUNCTION]
        return found


def _callee_operand(name: str | None) -> slice | None:
    """Which operand is the function that an intrinsic calls, if it calls one."""
    intrinsic = intrinsic_named(name)
    if intrinsic is None or intrinsic.callee_operand is None:
        return None
    return slice(intrinsic.callee_operand, intrinsic.callee_operand + 1)


def _operand_globals(instruction: Instruction) -> list[str]:
    return [name for value in instruction.inputs if value.kind != "metadata" for name in value.globals()]
