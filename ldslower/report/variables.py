"""Describes one kernel's variables: what brings each, when it is in use, and why it shares bytes or not."""

from collections import defaultdict
from functools import cached_property

from ldslower.ir.names import demangled, plain
from ldslower.link.program import Kernel, Program
from ldslower.link.symbols import Symbol
from ldslower.overlay.conflicts import Conflicts
from ldslower.plan.model import KernelPlan, Placement
from ldslower.report.model import Apart, VariableReport

# For the pairs that may share bytes, and do not.
_NO_GAIN = "sharing would not make the frame smaller"
_IS_FIXED = "the budget has room for one to keep a fixed address, which saves table lookups"


def describe_variables(program: Program, kernel: Kernel, plan: KernelPlan) -> tuple[VariableReport, ...]:
    """By address, and an earlier lowering's struct before its members."""
    placements = sorted(plan.placements, key=lambda one: (one.address, one.addressing == "earlier"))
    return tuple(map(_Describer(program, kernel, plan).describe, placements))


class _Describer:
    """Describes the placements of one kernel."""

    def __init__(self, program: Program, kernel: Kernel, plan: KernelPlan) -> None:
        self._program = program
        self._kernel = kernel
        self._plan = plan
        self._paths = program.paths(kernel)
        self._direct = set(kernel.direct)
        self._variables = {(one.symbol.scope, one.name): one for one in kernel.variables}
        self._always_live = dict(plan.always_live)
        self._fixed = {placement.name for placement in plan.placements if placement.addressing == "fixed"}
        self._holders = {placement.holder for placement in plan.placements}

    def describe(self, placement: Placement) -> VariableReport:
        is_traced = placement.addressing in ("field", "fixed", "table")
        is_lone_pin = placement.addressing == "pinned" and placement.name not in self._holders
        return VariableReport(
            name=plain(placement.name),
            demangled=demangled(placement.name),
            address=placement.address,
            size=placement.size,
            align=placement.align,
            stride=placement.stride,
            addressing=placement.addressing,
            holder=plain(placement.holder) or None,
            path=tuple(map(demangled, self._path(placement))),
            phases=self._phases.get(placement.name) if is_traced else None,
            shares_with=tuple(map(plain, placement.shares_with)),
            kept_apart=self._kept_apart(placement) if is_traced or is_lone_pin else (),
        )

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
    def _phases(self) -> dict[str, tuple[int, ...]]:
        trace, names = self._kernel.summary.trace, self._program.names[self._kernel.unit]
        if trace is None:
            return {}
        phases = Conflicts(trace).phases(self._plan.inserted_barriers)
        traced = {names[name][0].name: phases[index] for index, name in enumerate(trace.variables)}
        return {name: found for name, found in traced.items() if name not in self._always_live}

    @cached_property
    def _reasons(self) -> dict[str, dict[str, str]]:
        reasons: dict[str, dict[str, str]] = defaultdict(dict)
        for first, second, reason in self._plan.kept_apart:
            reasons[first][second] = reasons[second][first] = reason
        return reasons

    def _kept_apart(self, placement: Placement) -> tuple[Apart, ...]:
        name = placement.name
        if name in self._always_live:
            return (Apart((), self._always_live[name]),)
        reasons, groups = self._reasons[name], defaultdict(list)
        for other, reason in reasons.items():
            groups[reason].append(other)
        for other in () if placement.shares_with else self._phases:
            if other != name and other not in reasons:
                groups[_NO_GAIN if self._fixed.isdisjoint((name, other)) else _IS_FIXED].append(other)
        return tuple(Apart(tuple(sorted(map(plain, others))), reason) for reason, others in sorted(groups.items()))
