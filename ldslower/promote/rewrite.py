"""Moves chosen allocas to their slices, and makes every pointer derived from them an LDS pointer."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from ldslower.amdgpu import intrinsics
from ldslower.analysis.module import Analyses
from ldslower.analysis.pointers import Use
from ldslower.formats.allocas import Slot
from ldslower.formats.records import COPY_ATTRIBUTE
from ldslower.ir import types, values
from ldslower.ir.debuginfo import forget_pointers, strip_debug_information
from ldslower.ir.editor import Editor
from ldslower.ir.entities import Function
from ldslower.ir.instructions import Instruction
from ldslower.ir.lexer import unquote
from ldslower.ir.types import Type
from ldslower.ir.values import Value
from ldslower.promote.claims import drop_claims, has_several_lifetimes, overlaps_another
from ldslower.promote.versions import Version, Versions


def _in_lds(type: Type) -> Type:
    pointer = types.pointer(types.LDS)
    return types.vector(type.count, pointer) if type.kind == "vector" else pointer


class Rewriter:
    """Rewrites one module: `promote` once for each function with slots, and then `finish`."""

    def __init__(self, editor: Editor, analyses: Analyses) -> None:
        self._editor = editor
        self._analyses = analyses
        self._pointers = analyses.pointers
        self._slots: dict[Function, Sequence[Slot]] = {}
        self._names: dict[Version, str] = {}

    def promote(self, function: Function, slots: Sequence[Slot], own_slice: Value) -> None:
        body = self._pointers.bodies[function]
        for slot in slots:
            self._editor.redefine(body.definitions[slot.alloca], own_slice, slot.offset)
        self._slots[function] = slots

    def finish(self, traps: Collection[str] = ()) -> None:
        """Changes the pointers' types.

        This comes last, because a copy of a callee must have its promoted allocas too.
        """
        editor, versions = self._editor, Versions(self._pointers, self._slots, traps)
        copies = {
            version: editor.fresh_name(f"{unquote(version.function.name)}.lds")
            for version in versions.needed
            if versions.in_place[version.function] != version
        }
        self._names = {version: copies.get(version, version.function.name) for version in versions.needed}
        receivers: list[tuple[Function, str]] = []
        for version in versions.needed:
            function = version.function
            with editor.only_in(function, copies.get(version)):
                if version in copies:
                    editor.append_attribute(function.header.attributes, COPY_ATTRIBUTE)
                    strip_debug_information(editor, self._pointers.bodies[function])
                for order in self._pointers.bodies[function].use_list_orders:
                    editor.remove(order)
                self._retype(version, versions.calls[version])
                for root in self._reused(function, versions.roots(version)):
                    receivers += drop_claims(editor, self._pointers, function, root)
        done = set()
        for receiver in receivers:
            if receiver not in done:
                done.add(receiver)
                receivers += drop_claims(editor, self._pointers, *receiver)

    def _reused(self, function: Function, roots: list[str]) -> list[str]:
        """The roots whose bytes may serve more than one object."""
        if not function.is_kernel:
            return roots
        slots, flow = self._slots[function], self._analyses.flow(function)
        return [
            slot.alloca
            for slot in slots
            if overlaps_another(slot, slots)
            or has_several_lifetimes(flow, self._pointers.of_local(function, slot.alloca))
        ]

    def _retype(self, version: Version, calls: Mapping[Instruction, Version]) -> None:
        function = version.function
        editor, body, slots = self._editor, self._pointers.bodies[function], self._slots.get(function, ())
        roots: dict[str, int | None] = {slot.alloca: slot.align for slot in slots}
        for position in sorted(version.parameters):
            editor.retype(function.parameters[position], types.pointer(types.LDS))
            roots[function.parameters[position].name] = None
        uses: dict[Instruction, list[Use]] = defaultdict(list)
        names: set[str] = set()
        aligns: dict[tuple[Instruction, int], int] = {}
        for root, align in roots.items():
            web = self._pointers.of_local(function, root)
            names |= web.names
            for use in web.uses:
                uses[use.instruction].append(use)
                if align is not None and align < body.definitions[root].alloca_align and use.role != "marker":
                    # A flat pointer may point into any of several allocas, so the access gets the least of their
                    # alignments.
                    key = use.instruction, use.position
                    aligns[key] = min(align, aligns.get(key, align))
        for (instruction, position), align in aligns.items():
            editor.lower_align(instruction, instruction.inputs[position], align)
        for instruction, found in uses.items():
            if found[0].role == "marker":
                editor.remove(instruction)
                continue
            if private := {use.position for use in found if use.value.type.space == types.PRIVATE}:
                self._retype_instruction(instruction, private, calls.get(instruction))
        forget_pointers(editor, body, names)

    def _retype_instruction(self, instruction: Instruction, positions: Collection[int], callee: Version | None) -> None:
        editor, parts = self._editor, instruction.parts
        if instruction.opcode in ("phi", "select", "icmp"):
            positions = [at for at, value in enumerate(parts.operands) if value.type.space == types.PRIVATE]
        for position in positions:
            editor.retype(parts.operands[position], _in_lds(parts.operands[position].type))
        if instruction.opcode in ("phi", "bitcast"):
            editor.retype(instruction, _in_lds(parts.type))
        if parts.callee is None:
            return
        result = _in_lds(parts.type) if callee is None and parts.type.space == types.PRIVATE else parts.type
        if callee is not None:
            name = self._names[callee]
        else:
            taken = [_in_lds(value.type) if at in positions else value.type for at, value in enumerate(parts.operands)]
            name = _overloaded(parts.callee.name, result, taken)
            editor.declare(name, result, taken)
        editor.retype(instruction, result)
        editor.replace(parts.callee, values.symbol(name, types.FLAT))


def _overloaded(name: str, result: Type, parameters: list[Type]) -> str:
    """The name of an intrinsic for other types."""
    stem, overloads = intrinsics.stem_of(name), [parameter for parameter in parameters if parameter.space is not None]
    intrinsic = intrinsics.intrinsic_named(name)
    # A copy or a fill is also overloaded on the type of its length.
    if intrinsic and intrinsic.volatile_operand is not None:
        overloads.append(parameters[2])
    elif stem == intrinsics.OBJECT_SIZE:
        overloads.insert(0, result)
    elif stem == intrinsics.INVARIANT_END:
        overloads = overloads[-1:]
    return ".".join([stem, *(one.spelling if one.space is None else f"p{one.space}" for one in overloads)])
