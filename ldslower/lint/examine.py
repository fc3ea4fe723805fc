"""Applies the rules to the kernels of one module."""

from collections.abc import Callable, Iterable

from ldslower.amdgpu.target import Machine
from ldslower.analysis.module import Analyses
from ldslower.ir.debuginfo import Locator
from ldslower.ir.labels import labels_of
from ldslower.ir.module import Module
from ldslower.ir.names import demangled, plain
from ldslower.lint import bounds, conflicts, fences, races
from ldslower.lint.findings import Diagnosis, Examined, Finding
from ldslower.lint.rules import Rule, Selection
from ldslower.lint.subject import Remapper, Subject
from ldslower.options import Options
from ldslower.simulate.kernels import Evaluator

_RULES: dict[Rule, Callable[[Subject], Iterable[Finding]]] = {
    "race": races.findings,
    "bank-conflict": conflicts.findings,
    "out-of-bounds": bounds.findings,
    "unfenced-barrier": fences.findings,
}


def examine(module: Module, name: str, machine: Machine, options: Options, selection: Selection) -> Diagnosis:
    """Findings come kernel by kernel, in the order of the module, and then by their places."""
    evaluator, locator = Evaluator(Analyses(module), machine, options), Locator(module, name)
    remapper = Remapper(evaluator)
    findings: list[Finding] = []
    kernels = []
    labels = labels_of(demangled(kernel.name) for kernel in evaluator.kernels)
    for kernel in evaluator.kernels:
        if rules := selection.rules_for(kernel.name):
            evaluation = evaluator.evaluate(kernel)
            subject = Subject(evaluation, locator, name, labels[demangled(kernel.name)], remapper)
            group = evaluation.group
            found = [finding for rule in rules for finding in _RULES[rule](subject)]
            findings += sorted(found, key=lambda finding: (finding.file, finding.line, finding.column))
            extent = round(evaluation.reached, 3), evaluation.trace.is_complete
            target = group.processor, group.wave
            kernels.append(Examined(plain(kernel.name), name, group.sizes, group.is_guess, *extent, *target))
    return Diagnosis(tuple(findings), tuple(kernels))
