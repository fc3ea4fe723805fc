"""Applies the rules to the kernels of one module."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

import msgspec

from ldslower.amdgpu.patterns import check_matched, check_options
from ldslower.amdgpu.target import machine_for
from ldslower.analysis.module import Analyses
from ldslower.formats import records
from ldslower.formats.lint import Doubt, Examined, Place, Verdict
from ldslower.ir.debuginfo import Position
from ldslower.ir.entities import Function
from ldslower.ir.labels import labels_of
from ldslower.ir.module import Module
from ldslower.ir.names import demangled, plain
from ldslower.lint import verdicts
from ldslower.lint.blind_spots import blind_spots_of
from ldslower.lint.findings import Diagnosis, Finding, Note
from ldslower.lint.names import kernel_name
from ldslower.lint.places import Places, path_of, users_part
from ldslower.lint.rules import Rule, rule_named
from ldslower.lint.selection import Selection
from ldslower.lint.spreading import spread
from ldslower.lint.subject import Subject, Violation
from ldslower.lint.waivers import diagnosis_of, waives
from ldslower.options import Options
from ldslower.simulate.completing import check_promises
from ldslower.simulate.events import Access, Site
from ldslower.simulate.holders import Holder
from ldslower.simulate.launch import Group, Launch, spelled
from ldslower.simulate.proof.prover import Prover
from ldslower.simulate.simulator import Simulation, Simulator

if TYPE_CHECKING:
    from ldslower.relayout.search import RemapSearch


def check_patterns(kernels: Sequence[str], options: Options, selection: Selection) -> None:
    """Refuses a pattern that matches none of these kernels, which are those of all modules together."""
    check_options(kernels, options)
    given = {"--select": selection.selected, "--ignore": selection.ignored}
    for flag, settings in () if options.ignore_unmatched else given.items():
        check_matched(flag, (pattern for pattern, _ in settings), kernels)


class _EntangledError(Exception):
    """A worker has come to a question that its parent must answer."""


class Examiner:
    """Lints one module. `name` stands for its file."""

    def __init__(self, text: str, name: str, options: Options) -> None:
        module = Module(text)
        records.check_version(module)
        machine = machine_for(module.triple, options.mtriple, options.mcpu, options.mattr)
        self.kernels = [found.name for found in module.functions.values() if found.is_definition and found.is_kernel]
        """The symbols of all kernels, with LDS or without."""
        self._simulator = Simulator(Analyses(module), machine, options)
        self._name, self._locator = name, Places(self._simulator.analyses, name)
        self._prover = Prover(self._simulator)
        self._labels = labels_of(demangled(kernel.name) for kernel in self._simulator.kernels)

    def examine(
        self, selection: Selection, launches: Mapping[str, Sequence[Launch]] | None = None, may_fork: bool = False
    ) -> Diagnosis:
        """`launches` are those that the program makes, by the kernel's symbol. The options complete them.

        Findings come in the order of the module's kernels, and then of their places. One that several launches of a
        kernel share is given once. With `may_fork`, a large module takes the cores that are free.
        """
        launches = launches or {}
        check_promises({name: launches[name] for name in self.kernels if name in launches}, self._simulator.options)
        self._locator.sources.update(place.file for found in launches.values() for place in _places_of(found))
        search, parent = cache(partial(self._search, launches)), os.getpid()

        def is_remappable(simulation: Simulation, holder: Holder) -> bool:
            if os.getpid() != parent and simulation.kernel in self._entangled:
                raise _EntangledError
            return search().would_remap(simulation, holder)

        work, kernels = partial(self._of_kernel, selection, launches, is_remappable), self._simulator.kernels
        if not may_fork:
            return sum(map(work, kernels), Diagnosis())
        lengths = [sum(one.end - one.start for one in self._simulator.functions_of(kernel)) for kernel in kernels]
        return sum(spread(work, kernels, lengths), Diagnosis())

    @cached_property
    def _entangled(self) -> set[Function]:
        """The kernels that share a function or a variable with another.

        The search for remaps keeps answers that were cut short at some depth. For these kernels its result could thus
        depend on which came before, so they are searched in one process and in order.
        """
        reached = {
            kernel: [one for one in self._simulator.reached_by(kernel) if one.is_definition]
            for kernel in self._simulator.kernels
        }
        users = Counter(one for listed in reached.values() for one in listed if isinstance(one, Function) or one.is_lds)
        return {kernel for kernel, listed in reached.items() if any(users[one] > 1 for one in listed)}

    def _of_kernel(
        self,
        selection: Selection,
        launches: Mapping[str, Sequence[Launch]],
        is_remappable: Callable[[Simulation, Holder], bool],
        kernel: Function,
    ) -> Diagnosis:
        if not (rules := [rule_named(name) for name in selection.rules_for(kernel.name)]):
            return Diagnosis()
        at_each, entries, groups = [], [], dict[Launch, Group]()
        may_be_hidden = cache(partial(self._may_be_hidden, selection, kernel_name(plain(kernel.name))))
        for launch in self._simulator.launches_of(kernel, launches.get(kernel.name, ())):
            simulation = self._simulator.simulate(kernel, launch)
            subject = Subject(simulation, self._locator, is_remappable, may_be_hidden)
            at_each.append([self._finding(subject, rule, one) for rule in rules for one in rule.check(subject)])
            entries.append(self._examined(simulation))
            groups[launch] = simulation.group
        if rule_named("race") in rules:
            has_race = any(finding.rule in verdicts.RULES for found in at_each for finding in found)
            doubt = None if has_race else self._doubt(kernel, groups)
            verdict: Verdict = "found" if has_race else "undecided" if doubt else "proved"
            entries = [msgspec.structs.replace(entry, races=verdict, doubt=doubt) for entry in entries]
        findings = sorted(_distinct(at_each), key=lambda finding: (finding.file, finding.line, finding.column))
        return diagnosis_of(findings, entries, self._locator.source_line)

    def _doubt(self, kernel: Function, groups: Mapping[Launch, Group]) -> Doubt | None:
        """None if the kernel is proved at each of its launches."""
        if unknown := [launch for launch, group in groups.items() if group.is_guess]:
            return self._doubt_at("launch", [unknown[0].site or self._locator.function(kernel).position])
        for launch, group in groups.items():
            if failure := self._prover.doubt(kernel, launch, group):
                return self._doubt_at(failure.cause, [path_of(site, self._locator)[0] for site in failure.sites])
        return None

    def _doubt_at(self, cause: str, positions: Sequence[Position]) -> Doubt:
        text_of = self._locator.source_line
        places = (Place(one.file, one.line, one.column, text_of(one.file, one.line)) for one in positions)
        return Doubt(cause, verdicts.CAUSES[cause], tuple(places))

    def _may_be_hidden(self, selection: Selection, kernel: str, rule: str, site: Site) -> bool:
        lines = (self._locator.source_line(place.file, place.line) for place in path_of(site, self._locator))
        is_uncapped = not selection.uncapped.isdisjoint([(None, rule), (kernel, rule)])
        return is_uncapped or any(waives(line, rule) for line in lines)

    def _search(self, launches: Mapping[str, Sequence[Launch]]) -> "RemapSearch":
        """A short form of the search that `--relayout` makes. Most modules never need it loaded."""
        from ldslower.relayout.search import RemapSearch

        return RemapSearch(self._simulator, launches, breadth=2)

    def _examined(self, simulation: Simulation) -> Examined:
        group, defined = simulation.group, self._locator.function(simulation.kernel).position
        return Examined(
            kernel=plain(simulation.kernel.name),
            module=self._name,
            launch=group.sizes,
            is_guess=group.is_guess,
            coverage=round(simulation.total_coverage, 3),
            is_complete=simulation.trace.is_complete,
            processor=group.processor,
            wave_size=group.wave,
            file=defined.file,
            line=defined.line,
            blind_spots=blind_spots_of(simulation, self._locator),
        )

    def _finding(self, subject: Subject, rule: Rule, violation: Violation) -> Finding:
        simulation, position = subject.simulation, subject.position(violation.site)
        message = f"in {self._labels[demangled(simulation.kernel.name)]}: {violation.message}"
        if violation.rests_on_guess:
            message += f" (the launch {simulation.group} is a guess; give the real one with --assume-launch)"
        elif _rests_on_doubted_arguments(simulation, violation):
            message += " (the host code may never pass such arguments to this launch)"
            violation = replace(violation, rests_on_guess=True)
        notes = _calls(subject, violation.site)
        for other, text in violation.others:
            notes += [_note(subject.position(other), text), *_calls(subject, other)]
        notes += _launch_notes(simulation.launch)
        return Finding(
            rule=rule.name,
            kernel=plain(simulation.kernel.name),
            variable=subject.variable(violation.holder),
            file=position.file,
            line=position.line,
            column=position.column,
            message=message,
            is_error=rule.severity == "error" and not (violation.rests_on_guess or violation.rests_on_inputs),
            rests_on_guess=violation.rests_on_guess,
            module=self._name,
            notes=tuple(notes),
        )


def _distinct(at_each: Sequence[Sequence[Finding]]) -> list[Finding]:
    """Of the launches with a finding at one place the first is kept, unless only a later one is sure of it."""
    kept: dict[object, list[Finding]] = {}
    for findings in at_each:
        by_place = defaultdict[object, list[Finding]](list)
        for finding in findings:
            by_place[finding.rule, finding.variable, finding.file, finding.line, finding.column].append(finding)
        for place, found in by_place.items():
            if place not in kept or _is_sure(found) > _is_sure(kept[place]):
                kept[place] = found
    return [finding for found in kept.values() for finding in found]


def _is_sure(findings: Sequence[Finding]) -> bool:
    return not all(finding.rests_on_guess for finding in findings)


def _rests_on_doubted_arguments(simulation: Simulation, violation: Violation) -> bool:
    """Do its instructions depend on a made-up value that the host code may rule out?"""
    sites, doubted = {violation.site, *(site for site, _ in violation.others)}, simulation.launch.doubted
    for trace in simulation.traces if doubted else ():
        for event in (event for event in trace.events if event.site in sites):
            depends = event.control | (event.depends if isinstance(event, Access) else 0)
            if not doubted.isdisjoint(trace.samples_in(depends)):
                return True
    return False


def _places_of(launches: Sequence[Launch]) -> list[Position]:
    return [place for launch in launches if launch.site for place in (launch.site, *launch.site.inlined_at)]


def _launch_notes(launch: Launch) -> list[Note]:
    if launch.site is None:
        return []
    facts = [f"a group of {spelled(launch.group)}"] if launch.group and launch.origin == "program" else []
    facts += [f"{launch.dynamic_bytes} bytes of dynamic LDS"] if launch.dynamic_bytes else []
    message = f"launched here, with {' and '.join(facts)}" if facts else "launched here"
    site, *callers = users_part([launch.site, *launch.site.inlined_at])
    calls = (_note(position, "called from here", is_call=True) for position in callers)
    return [replace(note, is_launch=True) for note in (_note(site, message), *calls)]


def _calls(subject: Subject, site: Site) -> list[Note]:
    """clang makes an OpenCL kernel call a twin that has its body. That call, on the kernel's line, is left out."""
    own = subject.locator.function(subject.simulation.kernel).position
    calls = (call for call in subject.path(site)[1:] if (call.file, call.line) != (own.file, own.line))
    return [_note(position, "called from here", is_call=True) for position in calls]


def _note(position: Position, message: str, is_call: bool = False) -> Note:
    return Note(position.file, position.line, position.column, message, is_call)
