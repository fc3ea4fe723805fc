"""The three steps of a lowering: summarise each module, plan for all, and apply the plan to each."""

import copy
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ldslower.amdgpu import target
from ldslower.amdgpu.backend import explaining, llvm_for
from ldslower.amdgpu.launch import Launches
from ldslower.amdgpu.target import Machine
from ldslower.analysis.module import Analyses
from ldslower.check.plan import plan_faults
from ldslower.decisions import Decision
from ldslower.distribute import distribute
from ldslower.driver.old_plans import doubts_about, with_safe_dynamic_addresses
from ldslower.driver.verify import verify
from ldslower.errors import LOWER_THE_ORIGINALS, LowerError
from ldslower.formats.plans import ModulePlan
from ldslower.formats.records import LEFT_TO_LLVM
from ldslower.formats.summaries import ModuleSummary
from ldslower.ir.body import Bodies
from ldslower.ir.editor import Editor
from ldslower.ir.module import Module
from ldslower.layout.plan.leaving import LeftToLlvm
from ldslower.layout.plan.planner import Hints, Planned, make_plan
from ldslower.layout.rewrite.apply import apply_plan
from ldslower.layout.rewrite.called_kernels import split_called_kernels
from ldslower.layout.rewrite.kernels import shape_of
from ldslower.layout.rewrite.launches import matching_launches, with_launches
from ldslower.layout.rewrite.markers import lower_dynamic_marker, remove_lifetime_markers
from ldslower.layout.summary.earlier import is_lowered
from ldslower.layout.summary.summarize import summarize
from ldslower.options import Options
from ldslower.report.measure import Measured, measure
from ldslower.settings import Summarizing
from ldslower.toolchain import cores
from ldslower.toolchain.assembly import Compiled


@dataclass(frozen=True)
class Lowered:
    """One module after its plan was applied."""

    text: str
    compiled: Compiled | None
    was_lowered: bool
    """Had the input been through a lowering already?"""
    baseline: Measured | None = None
    """What llc makes of the input, if it was asked. It may refuse one that it accepts once lowered."""


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogateescape")).hexdigest()


class Input:
    """One module, from the user's text through preparing and summarising to its lowered text."""

    def __init__(self, name: str, text: str, options: Options, launches: Launches | None = None) -> None:
        """`launches` stands in for those of the options."""
        self.name = name
        self.text = text
        self._options = options
        self._launches = launches
        self._baseline: Measured | None = None
        self._is_edited = False

    @staticmethod
    def for_plan(text: str, plan: ModulePlan, options: Options) -> "Input":
        """Takes from the plan the options with which the module was summarised."""
        options = replace(
            options, mtriple=plan.machine.triple, mcpu=plan.machine.processor, mattr=plan.machine.features
        )
        options = replace(options, distribute=plan.distribute, super_align=plan.super_align)
        return Input(plan.name, text, options, plan.launches)

    @cached_property
    def digest(self) -> str:
        return _digest(self.text)

    @cached_property
    def prepared_digest(self) -> str:
        prepared = self._prepared[0].module.text
        return self.digest if prepared == self.text else _digest(prepared)

    def confirmed(self, plan: ModulePlan) -> ModulePlan:
        """Refuses a stored plan unless it was made for the very text that it is about to edit."""
        if self.digest != plan.digest:
            problem = f"the plan was made for another module, or another version of {plan.name}"
        elif not plan.prepared_digest:
            summary = self.summarize()
            doubt, plan = next(doubts_about(plan, summary), ""), with_safe_dynamic_addresses(plan, summary)
            problem = doubt and f"the plan comes from format version 1, and it cannot be confirmed that {doubt}"
        elif plan.prepared_digest != self.prepared_digest:
            problem = "the plan was made by an ldslower that prepares this module differently"
        else:
            problem = ""
        if problem:
            raise LowerError(f"{problem}; run `ldslower summarize` on this module and then `ldslower plan` again")
        return plan

    @cached_property
    def _given(self) -> tuple[Module, Machine, Launches]:
        """The input as llc alone would get it: with our markers lowered, and with the shapes that the user gave."""
        options, module = self._options, Module(self.text)
        machine = target.machine_for(module.triple, options.mtriple, options.mcpu, options.mattr)
        for rewrite in (lower_dynamic_marker, split_called_kernels):
            if (text := rewrite(module)) is not module.text:
                module = Module(text)
        launches = matching_launches(module, options) if self._launches is None else self._launches
        return with_launches(module, machine, launches), machine, launches

    @cached_property
    def _prepared(self) -> tuple[Analyses, Machine, tuple[Decision, ...]]:
        """The module with its copies shared out as well, which is what gets planned."""
        module, machine, _ = self._given
        text, decisions = distribute(module, machine, self._options.distribute, self._options.super_align)
        return Analyses(module if text is module.text else Module(text)), machine, decisions

    @property
    def analyses(self) -> Analyses:
        """Of the prepared module, to which a plan's names and positions refer."""
        return self._prepared[0]

    def with_prepared(self, analyses: Analyses) -> "Input":
        """The same input, with an edited form of the prepared module. llc's code for the two will be compared."""
        edited = copy.copy(self)
        edited._prepared, edited._is_edited = (analyses, *self._prepared[1:]), True
        return edited

    def summarize(self, with_digest: bool = False, with_traces: bool = True) -> ModuleSummary:
        with explaining(self.text, self._options):
            analyses, machine, decisions = self._prepared
            summary = summarize(analyses, self.name, machine, Summarizing.of(self._options), decisions, with_traces)
        summary = replace(summary, launches=self._given[2])
        return replace(summary, digest=self.digest, prepared_digest=self.prepared_digest) if with_digest else summary

    def apply(self, plan: ModulePlan, options: Options) -> Lowered:
        """Lowers and verifies. If llc's figures for the input are wanted, it compiles that meanwhile."""
        if isinstance(plan, LeftToLlvm):
            return self._as_given(plan, options)
        if options.verify == "llc" and not options.llc and self._is_for_newer_processor():
            options = replace(options, verify="ir")
        departs = self._is_edited or any(edit.departs for edit in plan.kernels)
        wants_figures = options.verify == "llc" and (options.compare or departs)
        if not wants_figures or self._baseline is not None:
            return self._lower(plan, options)
        if cores.usable() == 1:
            self._baseline = self.measure(plan, options)
            return self._lower(plan, options)
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(1) as pool:
            baseline = pool.submit(measure, llvm_for(plan.machine, options), self._text_for_llc(plan))
            try:
                lowered = self._lower(plan, options)
            finally:
                self._baseline = baseline.result()
        return replace(lowered, baseline=self._baseline)

    def measure(self, plan: ModulePlan, options: Options) -> Measured:
        """What llc alone makes of the input."""
        return self._baseline or measure(llvm_for(plan.machine, options), self._text_for_llc(plan))

    def _text_for_llc(self, plan: ModulePlan) -> str:
        editor = Editor(with_launches(self._given[0], plan.machine, plan.late_launches))
        remove_lifetime_markers(editor, Bodies())
        return editor.text() if editor.has_changes else editor.module.text

    def _as_given(self, plan: ModulePlan, options: Options) -> Lowered:
        """For a module that is left to LLVM: the text that llc measured, with our mark, and a triple if it had none."""
        measured, editor = self.measure(plan, options), Editor(Module(self._text_for_llc(plan)))
        editor.set_triple(plan.machine.triple)
        if not editor.module.metadata.named(LEFT_TO_LLVM):
            editor.add_named_node(LEFT_TO_LLVM, editor.node())
        return Lowered(editor.text(), measured.compiled, was_lowered=False, baseline=measured)

    def _lower(self, plan: ModulePlan, options: Options) -> Lowered:
        analyses = self._prepared[0]
        with explaining(self.text, self._options):
            launched = with_launches(analyses.module, plan.machine, plan.late_launches)
            analysed = analyses if launched is analyses.module else Analyses(launched)
            text = apply_plan(analysed, plan, llvm_for(plan.machine, options).is_full_lto)
        compiled = verify(self.text, text, plan, options)
        return Lowered(text, compiled, is_lowered(analyses.module), self._baseline)

    def _is_for_newer_processor(self) -> bool:
        module, machine, _ = self._given
        kernels = (function for function in module.functions.values() if function.is_kernel)
        return not all(shape_of(kernel, machine).processor.is_known for kernel in kernels)


def plan(summaries: Sequence[ModuleSummary], options: Options, hints: Hints) -> Planned:
    planned = make_plan(summaries, options, hints)
    if faults := [fault for fault in plan_faults(planned) if fault.kind != "limit" or not hints.may_exceed_limit]:
        raise LowerError(
            f"the plan fails its own check: {faults[0]}\nThis is a fault in ldslower; nothing was written."
        )
    return planned


def audit_second_run(texts: Mapping[str, str], machine: Machine) -> None:
    """A lowered module may have been linked or edited in ways that no record foresees, so its completion is audited."""
    from ldslower.check.audit import audit

    faults = audit({name: Module(text) for name, text in texts.items()}, machine)
    # The plan drops every attribute that a table or a slice makes untrue. Any other false one came with the input.
    if fault := next((fault for fault in faults if fault.kind != "attribute"), None):
        raise LowerError(f"the input was lowered before, and cannot be completed: {fault}; {LOWER_THE_ORIGINALS}")
