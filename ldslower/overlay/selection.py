"""Decides which kernels are worth tracing for reuse, and traces them."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from ldslower.amdgpu.intrinsics import intrinsic_named
from ldslower.amdgpu.target import Shape
from ldslower.analysis.module import Analyses
from ldslower.caching import cached_property
from ldslower.callgraph.reach import Reach, direct_reach
from ldslower.decisions import Reason, because
from ldslower.formats.traces import Trace
from ldslower.graphs import breadth_first
from ldslower.ir.entities import Function
from ldslower.overlay.tracer import Tracer

_MOST_VARIABLES = 256
"""Reuse examines every pair of a kernel's variables, so only this many of the largest are traced."""
_MANY_INSTRUCTIONS = 1000
_VISITS_FOR_A_FUNCTION = 8
"""Building the graph of a whole module costs more than visiting each function so many times."""

_SEPARATOR = "#separator"
"""A made-up name that every function with a barrier or a branch reaches. Without either, nothing can share bytes."""
_ALONE = because(
    "reuse looks only into the kernel's own module, which uses fewer than two of its variables", kind="alone"
)
"""The real cause may be that the others have addresses already. Only the planner, which sees all modules, can tell."""
TURNED_OFF = because("reuse is turned off")
_NOT_SEPARATED = because("no barrier or branch lies between their accesses")


class TraceSelection:
    """Traces those kernels of one module in which sharing could save bytes."""

    def __init__(self, analyses: Analyses, free: Mapping[str, tuple[str, int]]) -> None:
        """`free` has each name for a variable without an address, with the variable's own name and its size."""
        self._analyses = analyses
        self._free = free
        self._tracer = Tracer(analyses, {name: base for name, (base, _) in free.items()})
        self._visits_left = _VISITS_FOR_A_FUNCTION * len(analyses.module.functions)
        """How many more functions `_reached` may visit by plain searches."""
        self._marks: dict[str, tuple[str, ...]] = {}

    def trace(self, kernel: Function, shape: Shape) -> Trace | Reason:
        """Traces a kernel where bytes could be saved; otherwise says why not."""
        if len(self._free) < 2:
            return _ALONE
        reached = self._reached([kernel.name])
        sizes = dict(self._free[name] for name in reached if name in self._free)
        if len(sizes) < 2:
            return _ALONE
        if len(sizes) > _MOST_VARIABLES and _SEPARATOR not in reached:
            return _NOT_SEPARATED
        saves_little = shape.is_same_cost(max(sizes.values()), sum(sizes.values()))
        if saves_little and self._analyses.bodies.is_longer_than(kernel, _MANY_INSTRUCTIONS):
            return because("the kernel is large, and sharing could not save it a granule")
        return self._tracer.trace(kernel, shape, sizes, _MOST_VARIABLES, self._reached)

    def _reached(self, names: Iterable[str]) -> Collection[str]:
        """The marks of these functions and their callees. A search is cheaper than `_reach`, until there are many."""
        if self._visits_left <= 0:
            return self._reach.of(names)
        functions = self._analyses.module.functions
        found = list(breadth_first(names, lambda name: functions[name].called_names if name in functions else ()))
        self._visits_left -= len(found)
        for name in found:
            if name not in self._marks:
                self._marks[name] = tuple(self._marks_of(functions[name])) if name in functions else ()
        return set(filter(self._free.__contains__, found)).union(*map(self._marks.__getitem__, found))

    @cached_property
    def _reach(self) -> Reach[str]:
        return direct_reach(self._analyses.module, {*self._free, _SEPARATOR}, self._marks_of)

    def _marks_of(self, function: Function) -> Iterator[str]:
        names = filter(self._free.__contains__, function.offsets_of)
        yield from (name for name in names if not self._analyses.bodies.is_debug_only(function, name))
        if _has_separator(function):
            yield _SEPARATOR


def _has_separator(function: Function) -> bool:
    intrinsics = filter(None, map(intrinsic_named, function.called_names))
    return any(found.synchronisation != "none" for found in intrinsics) or function.has_keyword("label")
