"""Moves chosen allocas to their slices, and makes every pointer derived from them an LDS pointer."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import pairwise

from ldslower.flow.pointers import Pointers, Use
from ldslower.ir import types, values
from ldslower.ir.editor import Editor
from ldslower.ir.entities import Function
from ldslower.ir.instructions import Instruction
from ldslower.ir.lexer import unquote
from ldslower.ir.types import Type
from ldslower.ir.values import Value
from ldslower.promote.model import Slot
from ldslower.records import COPY_ATTRIBUTE

_ALIAS_CLAIMS = frozenset({"tbaa", "tbaa.struct", "alias.scope", "noalias"})
"""Allocas that take turns in the same bytes do alias. LLVM's own stack colouring drops these too."""


def _in_lds(type: Type) -> Type:
    pointer = types.pointer(types.LDS)
    return types.vector(type.count, pointer) if type.kind == "vector" else pointer


class Rewriter:
    def __init__(self, editor: Editor, pointers: Pointers) -> None:
        self._editor = editor
        self._pointers = pointers
        self._slots: dict[Function, Sequence[Slot]] = {}
        self._copies: dict[tuple[Function, frozenset[int]], str] = {}
        self._pending: list[tuple[Function, frozenset[int], str | None]] = []

    def promote(self, function: Function, slots: Sequence[Slot], own_slice: Value) -> None:
        body = self._pointers.bodies[function]
        for slot in slots:
            self._editor.redefine(body.definitions[slot.alloca], own_slice, slot.offset)
        self._slots[function] = slots
        self._pending.append((function, frozenset(), None))

    def finish(self) -> None:
        """A copy of a callee has the callee's promoted allocas too, so this waits until all are known."""
        for function, parameters, copy_name in self._pending:
            with self._editor.only_in(function, copy_name):
                if copy_name is not None:
                    self._editor.append_attribute(function.header.attributes, COPY_ATTRIBUTE)
                    for order in self._pointers.bodies[function].use_list_orders:
                        self._editor.remove(order)
                self._retype(function, parameters)

    def _copy_of(self, callee: Function, parameters: frozenset[int]) -> str:
        if (callee, parameters) not in self._copies:
            self._copies[callee, parameters] = self._editor.fresh_name(f"{unquote(callee.name)}.lds")
            self._pending.append((callee, parameters, self._copies[callee, parameters]))
        return self._copies[callee, parameters]

    def _retype(self, function: Function, parameters: frozenset[int]) -> None:
        editor, body, slots = self._editor, self._pointers.bodies[function], self._slots.get(function, ())
        roots: dict[str, int | None] = {slot.alloca: slot.align for slot in slots}
        for position in sorted(parameters):
            editor.retype(function.parameters[position], types.pointer(types.LDS))
            roots[function.parameters[position].name] = None
        takes_turns = not function.is_kernel or _overlap(slots)
        uses: dict[Instruction, list[Use]] = defaultdict(list)
        names: set[str] = set()
        aligns: dict[tuple[Instruction, int], int] = {}
        for root, align in roots.items():
            web = self._pointers.of_local(function, root)
            names |= web.names
            for use in web.uses:
                uses[use.instruction].append(use)
                if align is not None and align < body.definitions[root].alloca_align and use.role != "marker":
                    # A flat pointer may be any of several allocas.
                    key = use.instruction, use.position
                    aligns[key] = min(align, aligns.get(key, align))
        for (instruction, position), align in aligns.items():
            editor.lower_align(instruction, instruction.inputs[position], align)
        for instruction, found in uses.items():
            if found[0].role == "marker":
                editor.remove(instruction)
                continue
            if takes_turns:
                editor.detach(instruction, _ALIAS_CLAIMS)
            if private := {use.position for use in found if use.value.type.space == types.PRIVATE}:
                self._retype_instruction(instruction, private, found[0].role == "argument")
        for holder in dict.fromkeys([*body.records_of(names), *(user for name in names for user in body.users(name))]):
            for wrapped in (inner for value in holder.inputs if value.kind == "metadata" for inner in value.operands):
                if wrapped.kind == "local" and wrapped.name in names:
                    editor.replace(wrapped, values.poison(wrapped.type))

    def _retype_instruction(self, instruction: Instruction, positions: Collection[int], is_argument: bool) -> None:
        editor, parts = self._editor, instruction.parts
        if instruction.opcode in ("phi", "select", "icmp"):
            positions = [at for at, value in enumerate(parts.operands) if value.type.space == types.PRIVATE]
        for position in positions:
            editor.retype(parts.operands[position], _in_lds(parts.operands[position].type))
        if instruction.opcode in ("phi", "bitcast"):
            editor.retype(instruction, _in_lds(parts.type))
        if parts.callee is None:
            return
        result = _in_lds(parts.type) if not is_argument and parts.type.space == types.PRIVATE else parts.type
        if is_argument:
            name = self._copy_of(self._pointers.module.functions[parts.callee.name], frozenset(positions))
        else:
            taken = [_in_lds(value.type) if at in positions else value.type for at, value in enumerate(parts.operands)]
            name = _overloaded(parts.callee.name, result, taken)
            editor.declare(name, result, taken)
        editor.retype(instruction, result)
        editor.replace(parts.callee, values.symbol(name, types.FLAT))


def _overlap(slots: Sequence[Slot]) -> bool:
    ordered = sorted(slots, key=lambda slot: slot.offset)
    return any(first.offset + first.size > second.offset for first, second in pairwise(ordered))


def _overloaded(name: str, result: Type, parameters: list[Type]) -> str:
    """The name of an intrinsic for other types."""
    stem = [part for part in name.split(".") if not (part[:1] in "pi" and part[1:2].isdigit())]
    overloads = [parameter for parameter in parameters if parameter.space is not None]
    if name.startswith("llvm.mem"):
        overloads.append(parameters[2])
    elif name.startswith("llvm.objectsize"):
        overloads.insert(0, result)
    elif name.startswith("llvm.invariant.end"):
        overloads = overloads[-1:]
    return ".".join(stem + [one.spelling if one.space is None else f"p{one.space}" for one in overloads])
