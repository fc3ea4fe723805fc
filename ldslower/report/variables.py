"""Describes one kernel's variables: what brings each, when it is in use, and why it shares bytes or not."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from ldslower.decisions import Reason, because
from ldslower.formats.report import Apart, SourceName, VariableReport
from ldslower.ir.names import demangled, plain
from ldslower.layout.link.program import Kernel, Paths, Program
from ldslower.layout.link.symbols import Symbol
from ldslower.layout.plan.model import KernelPlan, Placement
from ldslower.overlay.conflicts import Conflict
from ldslower.overlay.witnesses import Witnesses
from ldslower.report.labels import labels_of_variables
from ldslower.report.sources import Sources

_TRACED = ("field", "fixed", "table")
# For the pairs that may share bytes, and do not.
_NO_GAIN = because("sharing would not make the frame smaller")
_IS_FIXED = because("the budget has room for one to keep a fixed address, which saves table lookups")
_MOST_WITNESSES = 6
"""The instructions behind a conflict are named only for so many of the largest other variables, as pairs are many."""


def describe_variables(
    program: Program, kernel: Kernel, plan: KernelPlan, sources: Sources
) -> tuple[VariableReport, ...]:
    """The kernel's variables by address. An earlier lowering's struct comes before its members."""
    placements = sorted(plan.placements, key=lambda one: (one.address, one.addressing == "earlier"))
    describer = _Describer(program, kernel, plan, sources)
    variables = [describer.describe(placement) for placement in placements]
    labels = dict(zip((one.name for one in placements), labels_of_variables(variables), strict=True))
    return tuple(
        replace(variable, kept_apart=describer.kept_apart(placement, labels))
        for variable, placement in zip(variables, placements, strict=True)
    )


class _Describer:
    """Describes the placements of one kernel."""

    def __init__(self, program: Program, kernel: Kernel, plan: KernelPlan, sources: Sources) -> None:
        self._sources = sources
        self._program = program
        self._kernel = kernel
        self._plan = plan
        self._paths = Paths(program, kernel)
        self._direct = set(kernel.direct)
        self._variables = {(one.symbol.scope, one.name): one for one in kernel.variables}
        self._always_live = dict(plan.always_live)
        self._fixed = {placement.name for placement in plan.placements if placement.addressing == "fixed"}
        self._holders = {placement.holder for placement in plan.placements}
        self._sizes = {placement.name: placement.size for placement in plan.placements}

    def describe(self, placement: Placement) -> VariableReport:
        """Describes a placement, except for its reasons. Those need the labels of the other variables first."""
        return VariableReport(
            name=plain(placement.name),
            demangled=demangled(placement.name),
            source=self._source(placement),
            address=placement.address,
            size=placement.size,
            align=placement.align,
            stride=placement.stride,
            addressing=placement.addressing,
            holder=plain(placement.holder) or None,
            path=tuple(map(demangled, self._path(placement))),
            phases=self._phases.get(placement.name) if placement.addressing in _TRACED else None,
            shares_with=tuple(map(plain, placement.shares_with)),
            kept_apart=(),
        )

    def _source(self, placement: Placement) -> SourceName | None:
        owner = placement.holder if placement.addressing == "earlier" else placement.function or placement.name
        unit = next((unit for unit in self._program.units if unit.scope == placement.scope), self._kernel.unit)
        # Dynamic LDS is often only declared.
        module = self._sources.defining(owner, unit.name) or self._sources.modules[unit.name]
        if placement.addressing == "earlier":
            return module.member(owner, placement.name, placement.address)
        return module.alloca(owner, placement.name) if placement.function else module.variable(owner)

    def _path(self, placement: Placement) -> tuple[str, ...]:
        variable = self._variables.get((placement.scope, placement.function or placement.name))
        if variable is None and placement.addressing == "earlier":
            # The module no longer names the member, only the struct that holds it.
            variable = next(one for one in self._variables.values() if one.name == placement.holder)
        if variable is not None and variable not in self._direct:
            return self._paths.to(variable.symbol)
        if variable is not None or placement.function == self._kernel.name:
            return (self._kernel.name,)
        function = Symbol(placement.scope, placement.function)
        if function not in self._program.copies:
            function = Symbol("", placement.function)
        return (*self._paths.to(function), function.name)

    @cached_property
    def _witnesses(self) -> Witnesses | None:
        return self._program.witnesses(self._kernel, self._plan.inserted_barriers)

    @cached_property
    def _phases(self) -> dict[str, tuple[int, ...]]:
        trace, names = self._kernel.trace, self._program.names[self._kernel.unit]
        if trace is None or self._witnesses is None:
            return {}
        phases = self._witnesses.conflicts.phases(self._plan.inserted_barriers)
        traced = {names[name][0].name: phases[index] for index, name in enumerate(trace.variables)}
        return {name: found for name, found in traced.items() if name not in self._always_live}

    @cached_property
    def _reasons(self) -> dict[str, dict[str, Conflict]]:
        reasons: dict[str, dict[str, Conflict]] = defaultdict(dict)
        for first, second, reason in self._plan.kept_apart:
            reasons[first][second] = reasons[second][first] = reason
        return reasons

    def kept_apart(self, placement: Placement, labels: Mapping[str, str]) -> tuple[Apart, ...]:
        name = placement.name
        if placement.addressing not in _TRACED and (placement.addressing != "pinned" or name in self._holders):
            return ()

        def worded(reason: Reason) -> str:
            return self._sources.worded(reason, self._plan.module, self._plan.name, labels)

        if name in self._always_live:
            return (Apart((), worded(self._always_live[name])),)
        reasons, groups = self._reasons[name], defaultdict(list)
        plainly = {conflict: conflict.reason for conflict in set(reasons.values())}
        for rank, other in enumerate(sorted(reasons, key=lambda other: (-self._sizes.get(other, 0), other))):
            reason = plainly[reasons[other]]
            if self._witnesses and rank < _MOST_WITNESSES:
                reason = self._witnesses.explain(name, other, reasons[other])
            groups[reason].append(other)
        for other in () if placement.shares_with else self._phases:
            if other != name and other not in reasons:
                groups[_NO_GAIN if self._fixed.isdisjoint((name, other)) else _IS_FIXED].append(other)
        return tuple(Apart(tuple(sorted(map(plain, others))), worded(reason)) for reason, others in groups.items())
