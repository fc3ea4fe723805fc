"""Gives a kernel its frame: the size, the id, the records, and what must happen at its entry."""

from ldslower.amdgpu import reserved, target
from ldslower.amdgpu.launch import signature_of
from ldslower.amdgpu.target import Machine, Shape
from ldslower.analysis.instructions import is_lifetime_marker
from ldslower.analysis.synchronisation import uses_convergence_tokens
from ldslower.caching import cached_property
from ldslower.distribute.clear import emit_clear
from ldslower.errors import LowerError
from ldslower.formats import records
from ldslower.formats.plans import KernelEdit, ModulePlan, Slices
from ldslower.ir import types, values
from ldslower.ir.attributes import MEMORY_CLAIMS
from ldslower.ir.editor import Editor
from ldslower.ir.entities import Function
from ldslower.ir.instructions import Instruction
from ldslower.ir.surgery import hoist_allocas
from ldslower.ir.values import Value
from ldslower.layout.rewrite.functions import Insertions
from ldslower.layout.rewrite.homes import Homes

_NO_BYTES = types.array(0, types.I8)


def shape_of(function: Function, machine: Machine) -> Shape:
    return target.shape_for(machine, function.attributes, function.required_sizes)


def _place_of_clear(insertions: Insertions) -> Instruction:
    return next(one for one in insertions.into.body.entry.instructions if one.opcode != "alloca")


def keep_allocas_static(insertions: Insertions, slices: Slices | None) -> None:
    """Moves allocas above the code that zeroes LDS.

    Inlining that code splits the entry block. An alloca below it would then be allocated at run time, which llc
    miscompiles. Call this after all other insertions into the kernel.
    """
    promoted = {slot.alloca for slot in slices.slots} if slices else set()
    hoist_allocas(insertions.into, _place_of_clear(insertions), is_lifetime_marker, promoted)


class KernelWriter:
    """Makes the edits that only kernels get, in one module."""

    def __init__(self, editor: Editor, homes: Homes, plan: ModulePlan) -> None:
        self._editor = editor
        self._module = editor.module
        self._homes = homes
        self._machine = plan.machine
        self._has_constant_dynamic = any(one.is_constant and one.columns[0].kind == "dynamic" for one in plan.tables)

    def dynamic_symbol(self, edit: KernelEdit) -> Value:
        """The global that marks a kernel's dynamic LDS. The backend knows its name, and checks its address."""
        editor, name = self._editor, reserved.dynamic_symbol(edit.name)
        existing = self._module.variables.get(name)
        if existing is not None:
            if (existing.address, existing.align) == (edit.size, edit.dynamic_align):
                return values.symbol(name, types.LDS)
            editor.remove(existing)
        attachments = [self._homes.absolute(edit.size)]
        return editor.add_variable(
            name, _NO_BYTES, types.LDS, None, linkage="external", align=edit.dynamic_align, attachments=attachments
        )

    @cached_property
    def _guard(self) -> Value:
        name = self._editor.fresh_name(records.GUARD)
        return self._editor.add_variable(name, _NO_BYTES, types.LDS, None, linkage="external", align=1)

    def set_up(self, insertions: Insertions, edit: KernelEdit, dynamic: Value | None) -> None:
        editor, kernel, homes = self._editor, insertions.function, self._homes
        mentioned = {reference.name for reference in kernel.references}
        in_use = {place.index for place in edit.places if place.home == "struct"}
        held = [homes.structs[index] for index in edit.structs if index not in in_use]
        held += [
            homes.renamed.get(name) or values.symbol(name, types.LDS)
            for name in edit.explicit_uses
            if name not in mentioned
        ]
        if dynamic is not None and dynamic.name not in mentioned:
            # The mention tells llc that the frame ends in dynamic LDS. No later pass moves or folds it.
            held.append(dynamic)
        if edit.needs_guard and not any(name.startswith(records.GUARD) for name in mentioned):
            held.append(self._guard)
        for variable in held:
            insertions.into.at_entry().explicit_use(variable)
        untrue = MEMORY_CLAIMS if held else frozenset()
        if edit.clears and uses_convergence_tokens(kernel):
            raise LowerError(
                f"kernel @{kernel.name} uses convergence control tokens, so --zero-init cannot add its barrier"
            )
        if edit.clears:
            regions = [(homes.constant(place), size, place.align) for place, size in edit.clears]
            is_hsa = self._machine.system == "amdhsa"
            builder = insertions.into.before(_place_of_clear(insertions))
            untrue |= MEMORY_CLAIMS | emit_clear(builder, regions, shape_of(kernel, self._machine), is_hsa)
        for position in edit.barriers:
            insertions.into.before(insertions.into.body.instructions[position]).barrier()
            untrue |= MEMORY_CLAIMS | {"nosync"}
        added = {records.LEFT_TO_LLC_ATTRIBUTE: ""} if edit.is_left_to_llc else {}
        if edit.cleared:
            added[records.CLEARED_ATTRIBUTE] = ",".join(edit.cleared)
        if dynamic is not None:
            added["amdgpu-lds-size"] = f"{edit.size},{edit.size}"
            if self._has_constant_dynamic or any(name != dynamic.name for name, _ in edit.dynamic_names):
                added[records.FIXED_SIZE_ATTRIBUTE] = ""
        elif edit.size != [*(declared := target.declared_frame(kernel.attributes)), 0][0]:
            # A second number is the most that the frame may be.
            added["amdgpu-lds-size"] = ",".join(str(max(edit.size, number)) for number in (0, *declared[1:]))
        editor.change_attributes(kernel.header.attributes, untrue, added)
        if edit.kernel_id is not None and self._module.metadata.integers(kernel.attachment(records.KERNEL_ID)) != [
            edit.kernel_id
        ]:
            editor.attach(kernel, records.KERNEL_ID, editor.node(edit.kernel_id))

    def describe(self, edit: KernelEdit) -> None:
        """Writes what a later run and the checker need to know. Only a module that changes anyway gets this."""
        editor, kernel = self._editor, self._module.functions[edit.name]
        if edit.records != records.read_records(self._module, kernel.attachment(records.FRAME)):
            editor.attach(kernel, records.FRAME, records.write_records(editor, edit.records))
        relies_on_launch = edit.clears or any(record.kind == "slice" for record in edit.records)
        if relies_on_launch and kernel.attachment(records.LAUNCH) is None:
            editor.attach(kernel, records.LAUNCH, editor.node(signature_of(kernel, self._machine)))
        added = {}
        if edit.promoted_within is not None:
            added[records.BUDGET_ATTRIBUTE] = str(edit.promoted_within)
        if edit.routes is not None:
            added[records.ROUTES_ATTRIBUTE] = ",".join(edit.routes)
        editor.change_attributes(kernel.header.attributes, add=added)
