"""Applies a module's plan to its text, in one pass."""

from collections.abc import Mapping

from ldslower.amdgpu import workitems
from ldslower.analysis.facts import lowest_bit
from ldslower.analysis.in_flight import needed_waits
from ldslower.analysis.module import Analyses
from ldslower.formats import records
from ldslower.formats.plans import Boundary, KernelEdit, ModulePlan, Place, Slices
from ldslower.ir import types, values
from ldslower.ir.attributes import MEMORY_CLAIMS
from ldslower.ir.editor import Editor
from ldslower.ir.entities import LOCAL_LINKAGES, USED_LISTS, Function
from ldslower.ir.module import Module
from ldslower.ir.surgery import replace_by_declaration
from ldslower.ir.values import Value
from ldslower.layout.rewrite import type_claims
from ldslower.layout.rewrite.addresses_in_functions import with_numbers_in_functions
from ldslower.layout.rewrite.attributes import mend_attributes, state_wave_size
from ldslower.layout.rewrite.ballast import barriers_at_risk
from ldslower.layout.rewrite.boundary import with_boundary
from ldslower.layout.rewrite.direct_loads import mark_loads, state_waits
from ldslower.layout.rewrite.field_bases import index_from_selects
from ldslower.layout.rewrite.functions import Insertions, look_up_mentions
from ldslower.layout.rewrite.hints import Hint, Scopes, add_hints
from ldslower.layout.rewrite.homes import Homes
from ldslower.layout.rewrite.kernels import KernelWriter, keep_allocas_static, shape_of
from ldslower.layout.rewrite.markers import remove_lifetime_markers
from ldslower.layout.rewrite.tidy import orphaned_by, remove_moved, tidy_used_lists
from ldslower.layout.summary.earlier import is_lowered
from ldslower.promote.rewrite import Rewriter

_UNTRUE_OF_A_TRAP = MEMORY_CLAIMS | {"willreturn", "amdgpu-no-queue-ptr", "amdgpu-no-implicitarg-ptr"}


def apply_plan(analyses: Analyses, plan: ModulePlan, for_full_lto: bool = False) -> str:
    module = analyses.module
    application = _Application(analyses, plan, for_full_lto)
    text = application.text()
    if text is not module.text and (plan.fixed or plan.pins or plan.everywhere or plan.in_functions):
        text = with_numbers_in_functions(module, Module(text), plan.left_alone, application.homes.fixed_addresses)
    # A module that LLVM or an earlier release has lowered, and that needs nothing more, stays as it is.
    is_finished = text is module.text and is_lowered(module) and records.version_of(module) < records.FORMAT_VERSION
    return text if is_finished or plan.boundary == Boundary() else with_boundary(Module(text), plan.boundary)


def _with_llvms_layout(plan: ModulePlan) -> set[str]:
    """The kernels of which llc would make the same code as of the input, if they got no wait."""
    sliced = {slices.function for slices in plan.slices}
    return {
        edit.name
        for edit in plan.kernels
        if all(plan.structs[index].is_as_llvms for index in edit.structs) and edit.name not in sliced
        if not (edit.dynamic_align or edit.barriers or edit.clears or (edit.calls_functions and plan.fixed))
    }


class _Application:
    """The state that is needed while one plan is applied to its module."""

    def __init__(self, analyses: Analyses, plan: ModulePlan, for_full_lto: bool) -> None:
        module = self.module = analyses.module
        self.analyses = analyses
        self.bodies = analyses.bodies
        self.plan = plan
        self.for_full_lto = for_full_lto
        self.editor = Editor(module)
        self.homes = Homes(self.editor, plan)
        self.kernels = KernelWriter(self.editor, self.homes, plan)
        self.rewriter = Rewriter(self.editor, analyses)
        self.unannotated = set(plan.unannotated)
        self.waits = needed_waits(analyses, _with_llvms_layout(plan))
        self.at_risk = barriers_at_risk(analyses, plan)
        self.scopes = [Scopes(self.editor, struct) for struct in plan.structs]
        self.everywhere = {name: value for name, value in self.homes.renamed.items() if value.name != name}
        self.everywhere.update((place.name, self.homes.constant(place)) for place in plan.everywhere)
        self.raised = {
            fixed.name: Hint(fixed.align, former)
            for fixed in plan.fixed
            if fixed.align > (former := module.variables[fixed.name].align)
        }
        self.moved: set[str] = {place.name for place in plan.everywhere}
        self.mentioned: set[str] = set()
        """The globals that the output still mentions by their old names, and that must therefore not be removed."""

    def text(self) -> str:
        module, plan, editor = self.module, self.plan, self.editor
        edits = {edit.name: edit for edit in plan.kernels}
        slices = {found.function: found for found in plan.slices}
        in_functions = {place.name: place for place in plan.in_functions}
        traps, replaced, left_alone = set(plan.traps), set(plan.replaced), set(plan.left_alone)
        has_constants = any(table.is_constant for table in plan.tables)
        for name, function in module.functions.items():
            if name in traps:
                self._trap(function)
            elif name in replaced:
                replace_by_declaration(editor, function)
                self._forget_mentions(function)
            elif name in edits:
                self._kernel(function, edits[name], slices.get(name))
            elif function.is_definition:
                insertions = Insertions(editor, self.bodies, function)
                self._mentions(insertions, {} if name in left_alone else in_functions, {})
                self._promote(insertions, slices.get(name))
                self._protect(insertions)
                if has_constants and name not in left_alone:
                    self._record_assumptions(function, in_functions, slices.get(name))
        self.rewriter.finish((*plan.traps, *plan.replaced))
        for name in plan.dead:
            editor.change_attributes(module.functions[name].header.attributes, add={records.DEAD_ATTRIBUTE: ""})
        sharing = {name for struct in plan.structs for name in struct.overlapping()}
        type_claims.drop_from_variables(editor, self.analyses.pointers, sharing)
        for name in plan.unannotated:
            type_claims.drop_from_function(editor, self.bodies[module.functions[name]])
        mend_attributes(editor, self.bodies, plan)
        remove_lifetime_markers(editor, self.bodies)
        self._globals()
        return editor.text()

    def _record_assumptions(self, function: Function, places: Mapping[str, Place], slices: Slices | None) -> None:
        used = [places[found.name] for found in function.references if found.name in places]
        if tags := sorted(set(self.homes.assumptions([*used, *([slices.home] if slices else [])]))):
            self.editor.change_attributes(function.header.attributes, add={records.ASSUMES_ATTRIBUTE: ",".join(tags)})

    def _trap(self, function: Function) -> None:
        self.editor.replace_body_with_trap(function)
        self.editor.change_attributes(function.header.attributes, _UNTRUE_OF_A_TRAP)
        self._forget_mentions(function)

    def _forget_mentions(self, function: Function) -> None:
        variables = self.module.variables
        named = (variables[found.name] for found in function.references if found.name in variables)
        self.moved.update(one.name for one in named if one.is_lds and one.address is None)

    def _kernel(self, kernel: Function, edit: KernelEdit, slices: Slices | None) -> None:
        insertions = Insertions(self.editor, self.bodies, kernel)
        dynamic = self.kernels.dynamic_symbol(edit) if edit.dynamic_align else None
        # The code gets a plain number. A symbol could be folded, merged with another kernel's, or moved into a callee,
        # where the backend takes it for address 0.
        constants = {
            name: values.lds_address(edit.size + offset)
            for name, offset in edit.dynamic_names
            if dynamic is not None and name != dynamic.name
        }
        self._mentions(insertions, {place.name: place for place in edit.places}, constants)
        self.kernels.set_up(insertions, edit, dynamic)
        self._promote(insertions, slices)
        self._protect(insertions)
        if edit.clears:
            keep_allocas_static(insertions, slices)

    def _protect(self, insertions: Insertions) -> None:
        """Keeps later passes from losing a wait, or duplicating a barrier."""
        if waits := self.waits.get(insertions.function):
            state_waits(insertions, self.analyses.facts(insertions.function), waits)
        for barrier in self.at_risk.get(insertions.function, ()):
            insertions.into.before(barrier).ballast(barrier.convergence_token)

    def _mentions(self, insertions: Insertions, places: Mapping[str, Place], constants: dict[str, Value]) -> None:
        function, looked_up, hints = insertions.function, {}, {}
        for name in dict.fromkeys(reference.name for reference in function.references):
            place = places.get(name)
            if place is not None and place.home == "table":
                looked_up[name] = place
            elif place is not None:
                constants[name] = self.homes.constant(place)
                hints[name] = self._hint(place, function.name not in self.unannotated)
            elif name not in constants:
                if name in self.everywhere:
                    constants[name] = self.everywhere[name]
                if name in self.raised:
                    hints[name] = self.raised[name]
                if name not in constants:
                    self.mentioned.add(name)
        self.moved.update(constants, looked_up)
        fields = {name: constants[name] for name, hint in hints.items() if hint.as_llvm and places[name].start}
        if fields and not self.for_full_lto and "optnone" not in function.attributes:
            index_from_selects(insertions, fields)
        if looked_up:
            look_up_mentions(insertions, self.homes, looked_up, constants)
        insertions.replace_other_mentions(constants)
        if hints:
            add_hints(self.editor, self.bodies, function, hints)

    def _hint(self, place: Place, with_scopes: bool) -> Hint:
        scopes = self.scopes[place.index].lists_for(place.name) if place.home == "struct" and with_scopes else None
        as_llvm = place.home == "struct" and self.plan.structs[place.index].is_as_llvms
        return Hint(lowest_bit(place.align | place.offset), self.module.variables[place.name].align, scopes, as_llvm)

    def _promote(self, insertions: Insertions, slices: Slices | None) -> None:
        if slices is None:
            return
        function, builder, machine = insertions.function, insertions.into.at_entry(), self.plan.machine
        # A callee learns the group's size at run time, so that it stays right for any kernel that comes to call it.
        sizes = shape_of(function, machine).sizes if function.is_kernel else None
        index = workitems.GroupEmitter(builder, sizes, machine.system == "amdhsa").index()
        if slices.home.home == "table":
            first = self.homes.look_up(builder, insertions.kernel_id, slices.home)
            stride = self.homes.cell(builder, insertions.kernel_id, slices.home.index, 1)
        else:
            first, stride = self.homes.constant(slices.home), values.constant(slices.stride)
        own = builder.index(types.I8, first, builder.binary("mul nuw nsw", index, stride), inbounds=True)
        self.rewriter.promote(function, slices.slots, own)
        self.editor.change_attributes(
            function.header.attributes, workitems.attributes_made_untrue(sizes) | MEMORY_CLAIMS
        )

    def _globals(self) -> None:
        module, plan, editor = self.module, self.plan, self.editor
        fixed = {one.name for one in plan.fixed}
        for variable in module.variables.values():
            if variable.name in USED_LISTS or variable.is_alias:
                continue
            for reference in variable.references:
                if reference.name in self.everywhere:
                    editor.replace(reference, self.everywhere[reference.name])
                else:
                    self.mentioned.add(reference.name)
        removed = remove_moved(editor, self.moved - fixed - set(plan.pins), self.mentioned)
        for reference in module.other_references:
            if reference.name in removed or reference.name in self.everywhere:
                editor.replace(reference, self.everywhere.get(reference.name) or values.poison(types.UNKNOWN))
        # A later run may place these. Until then the optimiser must not reason from the accesses that are left.
        waiting = self._mark_copied(self.moved - fixed - removed)
        for name, tag in plan.cleared:
            editor.drop_initializer(module.variables[name])
            if name not in removed and name not in fixed:
                editor.attach(module.variables[name], records.ZEROED, editor.node(tag))
                waiting.append(name)
        gone = ((module.variables[name], tag) for name, tag in plan.cleared if name in removed)
        if tags := [tag for variable, tag in gone if variable.linkage not in LOCAL_LINKAGES]:
            editor.add_named_node(records.REMOVED_ZEROED, editor.node(*tags))
        if plan.relies_on_wave_size:
            state_wave_size(editor, plan)
        if not editor.has_changes:
            return
        mark_loads(editor, self.bodies, {*plan.traps, *plan.replaced})
        for edit in plan.kernels:
            self.kernels.describe(edit)
        names = dict.fromkeys(name for name in (*plan.pins, *waiting) if module.variables[name].is_definition)
        kept = self.homes.kept + [values.symbol(name, types.LDS) for name in names]
        tidy_used_lists(editor, removed | fixed, kept, orphaned_by(module, {*plan.traps, *plan.replaced}))
        editor.set_triple(plan.machine.triple)
        self._record_dynamic_names()
        if records.version_of(module) < records.FORMAT_VERSION:
            editor.add_named_node(records.VERSION, editor.node(records.FORMAT_VERSION))

    def _mark_copied(self, left: set[str]) -> list[str]:
        """Marks the original of each variable that kernels now have copies of, if unreached functions still name it.

        A later run can then tell that the symbol and the copies are one variable. Returns the marked names.
        """
        marked = []
        scopes = {record.name: record.scope for edit in self.plan.kernels for record in edit.records} if left else {}
        # A shader has an LDS of its own, and never runs in a kernel.
        in_shaders = {found.name for name in self.plan.left_alone for found in self.module.functions[name].references}
        for name in sorted(left & self.mentioned & scopes.keys() - in_shaders):
            variable = self.module.variables[name]
            if variable.is_lds and variable.address is None:
                self.editor.attach(variable, records.RECORDED_AS, self.editor.node(scopes[name], name))
                marked.append(name)
        return marked

    def _record_dynamic_names(self) -> None:
        """Lists the declarations taken for dynamic LDS. A later link may show that one was an unbounded array."""
        module, plan, editor = self.module, self.plan, self.editor
        dynamic = {name for edit in plan.kernels for name, _ in edit.dynamic_names}
        dynamic.update(
            place.name
            for place in plan.in_functions
            if place.home == "table" and plan.tables[place.index].columns[0].kind == "dynamic"
        )
        declared = (module.variables[name] for name in sorted(dynamic & self.moved & module.variables.keys()))
        if taken := [variable.name for variable in declared if not variable.is_definition]:
            editor.add_named_node(records.DYNAMIC, editor.node(*taken))
