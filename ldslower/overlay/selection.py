"""Decides which kernels are worth tracing for reuse, and traces them."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from heapq import nlargest
from math import isqrt

from ldslower.amdgpu.intrinsics import intrinsic_named
from ldslower.amdgpu.target import Shape
from ldslower.analysis.module import Analyses
from ldslower.callgraph.local import direct_reach
from ldslower.callgraph.reach import Reach
from ldslower.ir.entities import Function
from ldslower.ir.types import round_up
from ldslower.overlay.trace import Trace
from ldslower.overlay.tracer import Tracer

_PAIRS_OF_VARIABLES = 500_000
"""Reuse weighs every pair of a kernel's variables, so the more kernels a module has, the fewer are traced in each."""
_MANY_VARIABLES = 64
_MANY_INSTRUCTIONS = 1000

_SEPARATOR = "#separator"
"""Stands for a barrier or a branch. Without one, all of a kernel's accesses are in one phase."""
ALONE = "reuse looks only into the kernel's own module, which uses fewer than two of its variables"
"""The others may instead have addresses already. Only the planner, which sees all modules, can tell."""
_NOT_SEPARATED = "no barrier or branch lies between their accesses"


class Selection:
    """For the kernels of one module."""

    def __init__(self, analyses: Analyses, free: Mapping[str, tuple[str, int]]) -> None:
        """`free` has each name for a variable without an address, with the variable's own name and its size."""
        self._analyses = analyses
        self._free = free
        kernels = sum(function.is_kernel for function in analyses.module.functions.values())
        self._most_variables = min(max(isqrt(_PAIRS_OF_VARIABLES // max(kernels, 1)), 8), 256)
        self._tracer = Tracer(analyses, {name: base for name, (base, _) in free.items()})

    def trace(self, kernel: Function, shape: Shape) -> Trace | str:
        """Traces a kernel where bytes could be saved; otherwise says why not."""
        if len(self._free) < 2:
            return ALONE
        # Without a barrier or a branch only a new barrier could help, and that is for variables that cost occupancy.
        least_worth_a_barrier = 0 if self._most_variables >= _MANY_VARIABLES else shape.budget(0) + 1
        if self._largest_total < least_worth_a_barrier and not self._has_separators:
            return _NOT_SEPARATED
        reached = self._reach.of([kernel.name])
        sizes = dict(self._free[name] for name in reached if name in self._free)
        if len(sizes) < 2:
            return ALONE
        total, largest, granule = sum(sizes.values()), max(sizes.values()), shape.processor.granule
        is_worth_a_barrier = len(sizes) <= self._most_variables and total >= least_worth_a_barrier
        if not is_worth_a_barrier and _SEPARATOR not in reached:
            return _NOT_SEPARATED
        saves_little = round_up(total, granule) == round_up(largest, granule)
        saves_little &= shape.occupancy(total) == shape.occupancy(largest)
        if saves_little and self._analyses.bodies.is_longer_than(kernel, _MANY_INSTRUCTIONS):
            return "the kernel is large, and sharing could not save it a granule"
        return self._tracer.trace(kernel, shape, sizes, self._most_variables)

    @cached_property
    def _has_separators(self) -> bool:
        return any(map(_has_separator, self._analyses.module.functions.values()))

    @cached_property
    def _largest_total(self) -> int:
        """The most bytes that the traced variables of any kernel can have."""
        return sum(nlargest(self._most_variables, (size for _, size in self._free.values())))

    @cached_property
    def _reach(self) -> Reach[str]:
        return direct_reach(self._analyses.module, {*self._free, _SEPARATOR}, self._marks_of)

    def _marks_of(self, function: Function) -> Iterator[str]:
        names = dict.fromkeys(found.name for found in function.references if found.name in self._free)
        yield from (name for name in names if not self._analyses.bodies.is_debug_only(function, name))
        if _has_separator(function):
            yield _SEPARATOR


def _has_separator(function: Function) -> bool:
    intrinsics = filter(None, map(intrinsic_named, function.called_names))
    return any(found.synchronisation != "none" for found in intrinsics) or function.has_keyword("label")
