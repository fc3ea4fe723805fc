"""Which function attributes no longer hold after the plan, and on which functions."""

from collections import defaultdict
from collections.abc import Iterable

from ldslower.amdgpu import workitems
from ldslower.ir.attributes import MEMORY_CLAIMS
from ldslower.layout.link.program import Program
from ldslower.layout.link.symbols import Symbol, Unit

NO_KERNEL_ID = frozenset({"amdgpu-no-lds-kernel-id"})
_SLICE_INPUTS = workitems.attributes_made_untrue(None)


def reaches_slices(dropped: frozenset[str]) -> bool:
    """Does a function that loses these attributes have a slice, or call one that may have?"""
    return dropped >= _SLICE_INPUTS


class Untrue:
    """The attributes to drop from each function that gains a table lookup or a slice, and from all above it."""

    def __init__(self, program: Program, looking_up: Iterable[Symbol], sliced: Iterable[Symbol]) -> None:
        """`looking_up` are the functions that begin to read a table, and `sliced` the callees that get slices."""
        earlier = [variable for variable in program.variables.values() if variable.has_table]
        causes = [
            (NO_KERNEL_ID | MEMORY_CLAIMS, list(looking_up)),
            (_SLICE_INPUTS | MEMORY_CLAIMS, list(sliced)),
            # A kernel that is new since an earlier run may call functions that were changed then.
            (NO_KERNEL_ID, [variable.symbol for variable in earlier]),
            (_SLICE_INPUTS, [variable.symbol for variable in earlier if variable.kind == "slice"]),
        ]
        self._attributes: dict[Symbol, frozenset[str]] = {}
        for attributes, symbols in causes:
            for symbol in program.calls.reach.above(symbols):
                self._attributes[symbol] = self._attributes.get(symbol, frozenset()) | attributes

    def within(self, unit: Unit) -> tuple[tuple[tuple[str, ...], tuple[str, ...]], ...]:
        functions: dict[frozenset[str], list[str]] = defaultdict(list)
        for function in unit.summary.functions if self._attributes else ():
            if (symbol := unit.symbol_of(function)) in self._attributes:
                functions[self._attributes[symbol]].append(function.name)
        return tuple((tuple(sorted(attributes)), tuple(names)) for attributes, names in functions.items())
