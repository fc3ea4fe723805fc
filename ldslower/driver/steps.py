"""The three steps of a lowering: summarise each module, plan for all, and apply the plan to each."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ldslower.amdgpu import target
from ldslower.amdgpu.target import Machine
from ldslower.analysis.module import Analyses
from ldslower.check.plan import plan_faults
from ldslower.check.stored import doubts_about, with_safe_dynamic_addresses
from ldslower.decisions import Decision
from ldslower.distribute import distribute
from ldslower.driver.verify import explaining, verify
from ldslower.errors import LOWER_THE_ORIGINALS, LowerError
from ldslower.ir.assembly import Compiled
from ldslower.ir.module import Module
from ldslower.lowering.apply import apply_plan
from ldslower.lowering.called_kernels import split_called_kernels
from ldslower.lowering.markers import lower_dynamic_marker
from ldslower.options import Options
from ldslower.plan.edits import ModulePlan
from ldslower.plan.planner import Hints, Planned, make_plan
from ldslower.summary.earlier import is_lowered
from ldslower.summary.model import ModuleSummary
from ldslower.summary.summarize import summarize


@dataclass(frozen=True)
class Lowered:
    """One module after its plan was applied."""

    text: str
    compiled: Compiled | None
    was_lowered: bool
    """Had the input been through a lowering already?"""


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogateescape")).hexdigest()


class Input:
    """One module on its way through."""

    def __init__(self, name: str, text: str, options: Options) -> None:
        self.name = name
        self.text = text
        self._options = options

    @staticmethod
    def for_plan(text: str, plan: ModulePlan, options: Options) -> "Input":
        """Takes from the plan the options with which the module was summarised."""
        options = replace(
            options, mtriple=plan.machine.triple, mcpu=plan.machine.processor, mattr=plan.machine.features
        )
        return Input(plan.name, text, replace(options, distribute=plan.distribute, super_align=plan.super_align))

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
    def _prepared(self) -> tuple[Analyses, Machine, tuple[Decision, ...]]:
        """The module with our markers lowered and its copies shared out, which is what gets planned."""
        options, module = self._options, Module(self.text)
        machine = target.machine_for(module.triple, options.mtriple, options.mcpu, options.mattr)
        for rewrite in (lower_dynamic_marker, split_called_kernels):
            if (text := rewrite(module)) is not module.text:
                module = Module(text)
        text, decisions = distribute(module, machine, options.distribute, options.super_align)
        return Analyses(module if text is module.text else Module(text)), machine, decisions

    def summarize(self, with_digest: bool = False) -> ModuleSummary:
        with explaining(self.text, self._options):
            analyses, machine, decisions = self._prepared
            summary = summarize(analyses, self.name, machine, self._options, decisions)
        return replace(summary, digest=self.digest, prepared_digest=self.prepared_digest) if with_digest else summary

    def apply(self, plan: ModulePlan, options: Options) -> Lowered:
        with explaining(self.text, self._options):
            text = apply_plan(self._prepared[0], plan)
        return Lowered(text, verify(self.text, text, plan, options), is_lowered(self._prepared[0].module))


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
    # The plan drops every attribute that a table or a slice makes untrue. The others are the user's own word.
    if fault := next((fault for fault in faults if fault.kind != "attribute"), None):
        raise LowerError(f"the input was lowered before, and cannot be completed: {fault}; {LOWER_THE_ORIGINALS}")
