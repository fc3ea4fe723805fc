"""Applies remaps to a module's text."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import groupby

from ldslower.amdgpu.banks import WIDEST_ACCESS
from ldslower.amdgpu.target import Machine
from ldslower.analysis.control import ControlFlow
from ldslower.analysis.facts import signed
from ldslower.analysis.module import Analyses
from ldslower.analysis.offsets import ADDRESS_BITS, AT_START, Unknown
from ldslower.analysis.remaps import Remap, Swizzle
from ldslower.formats.records import GUARD
from ldslower.ir import surgery, types
from ldslower.ir.builder import FunctionEditor
from ldslower.ir.debuginfo import forget_pointers, strip_debug_information
from ldslower.ir.editor import Editor
from ldslower.ir.entities import LOCAL_LINKAGES, Function, Variable
from ldslower.ir.instructions import Instruction
from ldslower.ir.module import Module
from ldslower.ir.names import plain
from ldslower.ir.values import Value, constant, local, poison, symbol, zero
from ldslower.relayout.dynamic import MASK, emit_mask
from ldslower.relayout.formulas import Calculation, Formula, Piece, pieces_of, size_after, steps_in, total_of
from ldslower.relayout.parts import Part, split
from ldslower.relayout.sight import Family, FamilyVersion, SeenAccess, Sight, View

_LDS_POINTER = types.pointer(types.LDS)

_FEWEST_SHARING_BLOCKS = 3
"""For the two arms of one branch, sharing would hold a register and save no time."""

_Move = tuple[SeenAccess, list[Piece]]


def sight_of(module: Module, machine: Machine, unshared: Collection[str] = ()) -> Sight:
    return Sight(Analyses(module), machine, unshared)


def remapped(module: Module, machine: Machine, remaps: Mapping[str, Remap], unshared: Collection[str] = ()) -> Module:
    """`remaps` must give all variables of a family the same. Raises `ObstacleError` where a proof fails."""
    alike = defaultdict[tuple[Remap, bool], list[str]](list)
    for name, remap in remaps.items():
        alike[remap, name in module.functions].append(name)
    for (remap, _), names in alike.items():
        sight = sight_of(module, machine, unshared)
        family = sight.family_of(names)
        assert list(family.names) == sorted(names), "a family is remapped as a whole"
        module = Module(_rewritten(sight, family, remap))
        module = _without_unused(module, {version.function.name for version in family.views if version.entries})
    return module


def _rewritten(sight: Sight, family: Family, remap: Remap) -> str:
    module, editor = sight.module, Editor(sight.module)
    copies = {one: editor.fresh_name(f"{plain(one.function.name)}.relaid") for one in family.views if one.entries}
    for version, view in family.views.items():
        body = sight.analyses.bodies[version.function]
        with editor.only_in(version.function, copies.get(version)):
            moves = [(access, pieces_of(access, remap, family.size)) for access in view.accesses]
            masked = remap if family.size is None and isinstance(remap, Swizzle) else None
            writer = _Writer(FunctionEditor(editor, body), version, view, masked)
            writer.share_between_blocks(moves, sight.analyses.flow(version.function))
            for instruction, own in groupby(moves, lambda move: move[0].use.instruction):
                writer.move(instruction, list(own))
            for call, callee in view.calls.items():
                writer.redirect(call, callee, copies[callee])
            writer.finish()
            if version.entries:
                strip_debug_information(editor, body)
            else:
                forget_pointers(editor, body, view.web.names, view.variables)
    if family.size is not None:
        for name in family.names:
            _redefine(editor, module.variables[name], remap)
        _align_dynamic_lds(editor)
    return editor.text()


def _align_dynamic_lds(editor: Editor) -> None:
    """Code may count on the alignment that the frame's end had before a variable in it was resized."""
    for variable in editor.module.variables.values():
        is_dynamic = variable.is_lds and not variable.tail.type.size and variable.address is None
        if is_dynamic and variable.align < WIDEST_ACCESS and not variable.name.startswith(GUARD):
            editor.set_align(variable, WIDEST_ACCESS)


def _redefine(editor: Editor, variable: Variable, remap: Remap) -> None:
    """Resizes the variable and makes it internal, so that no link can add an access. It loses its debug location."""
    old, initializer = variable.tail.type, variable.tail.initializer
    size = size_after(remap, old.size)
    type = old if size == old.size else types.array(size, types.I8)
    value = poison(type) if initializer is None or initializer.is_undefined else zero(type)
    align = max(variable.assumed_align, WIDEST_ACCESS)
    editor.add_variable(variable.name, type, types.LDS, value, align=align, replacing=variable)


def _without_unused(module: Module, copied: set[str]) -> Module:
    """Removes the internal functions whose every call now goes to a copy."""
    while True:
        users: list[Function | Variable] = [*module.functions.values(), *module.variables.values()]
        mentioned = {found.name for user in users for found in user.references if found.name != user.name}
        mentioned.update(found.name for found in module.other_references)
        unused = [module.functions[name] for name in sorted(copied - mentioned) if not name.isdigit()]
        unused = [function for function in unused if function.linkage in LOCAL_LINKAGES and not function.in_comdat]
        if not unused:
            return module
        editor = Editor(module)
        for function in unused:
            editor.remove(function)
            copied.remove(function.name)
        module = Module(editor.text())


class _Writer:
    """Edits one version of one function.

    Each formula is computed once in a block, before its first use there. llc then shares it with the blocks that this
    one dominates, and moves it out of loops.
    """

    def __init__(self, owner: FunctionEditor, version: FamilyVersion, view: View, masked: Swizzle | None) -> None:
        """`masked` is the swizzle, if it is one of dynamic LDS."""
        self._owner, self._editor, self._view = owner, owner.editor, view
        self._is_copy = bool(version.entries)
        self._computed: dict[tuple[str, object], tuple[int, Value]] = {}
        self._offsets: dict[str, Value] = {}
        """For each phi, select or parameter that points into a variable, a new integer that holds its offset."""
        self._merges: list[Instruction] = []
        self._split: list[Instruction] = []
        added = []
        for position, align in version.entries:
            parameter = version.function.parameters[position]
            surgery.drop_attribute(self._editor, parameter, "initializes")
            if align != AT_START:
                added.append(self._new_offset(parameter.name))
        self._mask: Value | None = None
        if masked and self._is_copy:
            self._mask = local(owner.fresh_name("mask"), types.I32)
            added.append(self._mask)
        elif masked:
            self._mask = emit_mask(owner, masked)
        surgery.add_parameters(self._editor, version.function, added)

    def share_between_blocks(self, moves: list[_Move], flow: ControlFlow) -> None:
        """llc shares nothing between the guarded steps of an unrolled loop, so their formulas are computed above them.

        A formula cannot trap, and its unknowns dominate each access, so they dominate that place too.
        The exception is the result of a `callbr`, which ends the block.
        """
        users: dict[Calculation, set[str]] = defaultdict(set)
        for access, pieces in moves:
            for step in (step for piece in pieces for step in steps_in(piece.computed)):
                users[step].add(access.use.instruction.block)
        for step, blocks in users.items():
            if len(blocks) < _FEWEST_SHARING_BLOCKS or not blocks <= flow.successors.keys():
                continue
            above = flow.common_dominator(blocks)
            if flow.terminator(above).name is not None:
                continue
            if above not in blocks and flow.loop_depth[above] <= min(map(flow.loop_depth.__getitem__, blocks)):
                value = self._value(step, flow.terminator(above))
                self._computed.update(((block, step), (0, value)) for block in blocks)

    def move(self, instruction: Instruction, moves: list[_Move]) -> None:
        """A copy may have two moves, one for each side."""
        parts = {access.use.value: [self._part(access, piece) for piece in pieces] for access, pieces in moves}
        if any(len(listed) > 1 for listed in parts.values()):
            split(self._owner.before(instruction), instruction, parts)
            self._split.append(instruction)
            return
        for pointer, [(address, align)] in parts.items():
            self._editor.replace(pointer, address)
            if pointer is instruction.pointer:
                self._editor.set_align(instruction, align)
            else:
                self._editor.lower_align(instruction, pointer, align)
                for claim in ("dereferenceable", "dereferenceable_or_null"):
                    surgery.drop_attribute(self._editor, pointer, claim)

    def _part(self, access: SeenAccess, piece: Piece) -> Part:
        # Without a remap, an access through a parameter keeps the alignment that it claims. Raising it here would
        # change how llc uses registers. The start of dynamic LDS may be less aligned than an offset into it.
        keeps_claim = self._is_copy or self._mask is not None
        return Part(self._address(access, piece), min(piece.align, access.align) if keeps_claim else piece.align)

    def redirect(self, call: Instruction, callee: FamilyVersion, name: str) -> None:
        added = []
        for position, align in callee.entries:
            surgery.drop_attribute(self._editor, call.operands[position], "initializes")
            if align != AT_START:
                added.append(self._offset_of(call.operands[position], call))
        surgery.redirect_call(
            self._editor, call, symbol(name, types.FLAT), added + ([self._mask] if self._mask else [])
        )

    def finish(self) -> None:
        for merge in self._merges:
            self._add_beside(merge)
        if not self._is_copy:
            for instruction in self._owner.body.instructions:
                if instruction.opcode != "phi" and self._owner.inserts_before(instruction):
                    surgery.locate(self._owner.before(instruction), instruction)
        for instruction in self._split:
            surgery.supersede(self._owner, instruction)
        self._owner.write_now()

    def _add_beside(self, merge: Instruction) -> None:
        name, builder = self._offsets[merge.name or ""].name, self._owner.before(merge)
        if merge.opcode == "phi":
            blocks = (self._owner.body.blocks[label.name] for label in merge.parts.labels)
            pairs = zip(merge.operands, blocks, strict=True)
            incoming = [(self._offset_of(value, block.instructions[-1]), block.name) for value, block in pairs]
            builder.phi(types.I32, incoming, name)
        elif merge.opcode == "select":
            condition, first, second = merge.operands
            builder.select(condition, self._offset_of(first, merge), self._offset_of(second, merge), name)
        else:
            # Only unreachable code can derive a pointer from itself.
            builder.cast("bitcast", constant(0), types.I32, name)

    def _new_offset(self, name: str) -> Value:
        self._offsets[name] = local(self._owner.fresh_name("offset"), types.I32)
        return self._offsets[name]

    def _offset_of(self, pointer: Value, place: Instruction) -> Value:
        offset = self._view.offsets.of(pointer).offset
        return self._value(total_of(offset.terms, offset.constant), place)

    def _address(self, access: SeenAccess, piece: Piece) -> Value:
        place, anchor, wanted = access.use.instruction, access.located.anchor, access.use.value.type
        builder = self._owner.before(place)
        if (address := self._earlier((anchor.spelling, piece.computed), place)) is None:
            address = anchor if anchor.type == _LDS_POINTER else builder.cast("addrspacecast", anchor, _LDS_POINTER)
            if piece.computed != 0:
                address = builder.index(types.I8, address, self._value(piece.computed, place))
            self._computed[place.block, (anchor.spelling, piece.computed)] = place.index, address
        if distance := signed(piece.constant, ADDRESS_BITS):
            address = builder.index(types.I8, address, distance)
        return address if wanted == _LDS_POINTER else builder.cast("addrspacecast", address, wanted)

    def _earlier(self, key: object, place: Instruction) -> Value | None:
        index, value = self._computed.get((place.block, key), (0, None))
        return value if index <= place.index else None

    def _value(self, formula: Formula, place: Instruction) -> Value:
        if isinstance(formula, int):
            return constant(signed(formula, ADDRESS_BITS))
        if (value := self._earlier(formula, place)) is None:
            if isinstance(formula, Calculation):
                left, right = self._value(formula.left, place), self._value(formula.right, place)
                value = self._owner.before(place).binary(formula.opcode, left, right)
            else:
                value = self._unknown(formula, place)
            self._computed[place.block, formula] = place.index, value
        return value

    def _unknown(self, unknown: Unknown, place: Instruction) -> Value:
        if unknown is MASK:
            assert self._mask is not None
            return self._mask
        value = unknown.value
        if value.type.kind == "pointer":
            if value.name not in self._offsets:
                self._new_offset(value.name)
                self._merges.append(self._owner.body.definitions[value.name])
            return self._offsets[value.name]
        if value.type.bits == ADDRESS_BITS:
            return value
        return self._owner.before(place).cast("sext" if value.type.bits < ADDRESS_BITS else "trunc", value, types.I32)
