"""Plans and rewrites each function that has something to share out, then mends what its callers claim."""

from collections.abc import Collection, Sequence

from ldslower.amdgpu.launch import signature_of
from ldslower.amdgpu.target import Machine
from ldslower.amdgpu.teams import UNTRUE_AFTER_SYNCHRONISING, untrue_for_group
from ldslower.analysis.convergence import Convergence
from ldslower.analysis.instructions import is_lifetime_marker
from ldslower.analysis.module import Analyses
from ldslower.decisions import Decision, because
from ldslower.distribute.alignment import SuperAlignment
from ldslower.distribute.calls import Indexed, read_call
from ldslower.distribute.copies import CopyPlan, plan_copy, rewrite_copies
from ldslower.distribute.lanes import LanePlan, LaneRewriter, plan_access
from ldslower.distribute.names import is_marker
from ldslower.errors import LowerError
from ldslower.formats.records import LAUNCH
from ldslower.ir.builder import FunctionEditor
from ldslower.ir.editor import Editor
from ldslower.ir.entities import Function
from ldslower.ir.instructions import Instruction
from ldslower.ir.module import Module
from ldslower.ir.surgery import erase, hoist_allocas, locate, make_convergent, supersede
from ldslower.ir.values import Value


def rewrite(
    module: Module, machine: Machine, functions: Sequence[Function], callees: Collection[str], super_align: bool
) -> tuple[str, tuple[Decision, ...]]:
    driver = _Driver(module, machine, super_align)
    for name in sorted(filter(is_marker, callees)):
        driver.remove_marker(module.functions[name])
    decisions = tuple(decision for function in functions for decision in driver.rewrite(function, callees))
    return driver.finish(), decisions


class _Driver:
    """Collects the edits to one module. `finish` gives its new text."""

    def __init__(self, module: Module, machine: Machine, super_align: bool) -> None:
        self._editor = Editor(module)
        self._alignment = SuperAlignment(module, super_align)
        self._analyses = Analyses(module, self._alignment.limit)
        self._convergence = Convergence(self._analyses, machine)
        self._machine = machine
        self._tables: dict[str, Value] = {}
        self._untrue: dict[Function, frozenset[str]] = {}
        self._has_changed = False

    def remove_marker(self, marker: Function) -> None:
        in_metadata = any(reference.name == marker.name for reference in self._editor.module.other_references)
        if in_metadata or self._analyses.callers.is_address_taken(marker.name):
            raise LowerError(f"@{marker.name} is a marker, which has no address: it can only be called")
        self._editor.remove(marker)
        self._has_changed = True

    def rewrite(self, function: Function, callees: Collection[str]) -> list[Decision]:
        facts = self._analyses.facts(function)
        decisions: dict[Instruction, Decision] = {}
        copies: list[CopyPlan] = []
        accesses: list[LanePlan] = []
        for reference in function.references:
            call = facts.body.containing(reference.start) if reference.name in callees else None
            if call is None or call.callee != reference.name:
                continue
            found = read_call(call, facts)
            if found is None:
                decisions[call] = Decision(
                    function.name, reference.name, False, because("this form of it is not known")
                )
            elif isinstance(found, Indexed):
                accesses.append(plan_access(self._convergence, function, found))
            elif found.is_marker or any(map(facts.is_lds, found.pointers)):
                plan, decisions[found.call] = plan_copy(self._convergence, function, found)
                copies += [plan] if plan else []
        if copies or accesses:
            decisions |= self._apply(function, copies, accesses)
        return [decisions[call] for call in sorted(decisions, key=lambda call: call.index)]

    def _apply(
        self, function: Function, copies: list[CopyPlan], accesses: list[LanePlan]
    ) -> dict[Instruction, Decision]:
        facts = self._analyses.facts(function)
        owner = FunctionEditor(self._editor, facts.body)
        rewrite_copies(owner, facts, copies, self._alignment)
        outcome = LaneRewriter(owner, facts, accesses, self._tables).rewrite(self._alignment)
        superseded = [*(plan.copy.call for plan in copies), *outcome.superseded]
        replaced = [each for each in (*superseded, *outcome.dead) if owner.inserts_before(each)]
        for instruction in replaced:
            locate(owner.before(instruction), instruction)
        splits = [each for each in replaced if each.block == facts.body.entry.name and owner.before(each).has_split]
        if splits:
            hoist_allocas(owner, min(splits, key=lambda call: call.index), is_lifetime_marker)
        for call in superseded:
            supersede(owner, call)
        for instruction in outcome.dead:
            erase(owner, instruction)
        self._has_changed |= bool(superseded or outcome.dead)
        for copy in copies:
            if copy.launch is not None:
                self._disclaim(function, untrue_for_group(copy.launch))
        if any(plan.launch and outcome.decisions[plan.access.call].done for plan in accesses):
            self._disclaim(function, UNTRUE_AFTER_SYNCHRONISING)
        return outcome.decisions

    def _disclaim(self, function: Function, untrue: frozenset[str]) -> None:
        """Notes that a function and all its callers now synchronise, and read what `untrue` denies."""
        pending = [function]
        while pending:
            function = pending.pop()
            known = self._untrue.get(function, frozenset())
            if not untrue <= known:
                self._untrue[function] = known | untrue
                pending += [caller for caller, _ in self._analyses.callers.of(function.name)]

    def finish(self) -> str:
        editor = self._editor
        if not self._has_changed:
            return editor.module.text
        self._alignment.write(editor)
        for function, untrue in self._untrue.items():
            calls = self._analyses.callers.of(function.name)
            if function.is_kernel:
                editor.attach(function, LAUNCH, editor.node(signature_of(function, self._machine)))
            for listed in (function.header.attributes, *(call.parts.attributes for _, call in calls)):
                if listed is not None:
                    editor.change_attributes(listed, untrue)
                    make_convergent(editor, listed)
        return editor.text()
