"""Divides a large module's kernels among several code generators, which can then run at the same time.

llc compiles each kernel by itself, so a kernel gets the same code when the others are empty. The exception is LLVM's
LDS pass, which looks at the whole module. A module for which that could matter stays whole.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from ldslower.ir.entities import Function
from ldslower.ir.module import Module
from ldslower.ir.splice import Edit, splice
from ldslower.toolchain.assembly import Compiled, without_functions

LEAST_CHARACTERS = 500_000
"""The least text of kernels in one portion. llc compiles less than this faster than another process starts."""


@dataclass(frozen=True)
class Portion:
    """The module with some of its kernels emptied."""

    text: str
    emptied: frozenset[str]


def portions_of(module: Module, most: int) -> list[Portion]:
    """At most `most` portions of similar size. Empty if the module should stay whole."""
    kernels = [one for one in module.functions.values() if one.is_definition and one.is_kernel]
    divided = sum(map(_length, kernels))
    # All but the kernels is repeated in every portion, and must not outweigh what the portion takes over.
    count = min(most, len(kernels), divided // max(LEAST_CHARACTERS, len(module.text) - divided))
    if count < 2 or not _are_kernels_independent(module):
        return []
    owners, loads = {}, [0] * count
    for kernel in sorted(kernels, key=_length, reverse=True):
        owners[kernel] = loads.index(min(loads))
        loads[owners[kernel]] += _length(kernel)
    return [_without(module, [one for one in kernels if owners[one] != index]) for index in range(count)]


def joined(portions: Sequence[Portion], results: Sequence[Compiled]) -> Compiled | None:
    """Merges the portions' results. None if llc renamed an emptied kernel, which then looks like a real one."""
    pairs = list(zip(portions, results, strict=True))
    if not all(portion.emptied <= result.kernels.keys() for portion, result in pairs):
        return None
    return Compiled(
        "".join(without_functions(result.assembly, portion.emptied) for portion, result in pairs),
        {name: one for portion, result in pairs for name, one in result.kernels.items() if name not in portion.emptied},
        frozenset().union(*(result.traps for result in results)),
    )


def _length(function: Function) -> int:
    return function.end - function.start


def _are_kernels_independent(module: Module) -> bool:
    """LLVM's pass weighs all kernels to place what functions use, and aborts if only some variables have addresses."""
    has_address = set()
    for function in module.functions.values():
        for reference in function.references:
            variable = module.variables.get(reference.name)
            if variable is None or not variable.is_lds:
                continue
            if variable.is_alias or (variable.address is None and not function.is_kernel):
                return False
            if variable.tail.type.size:
                has_address.add(variable.address is not None)
    return len(has_address) < 2


def _without(module: Module, kernels: Sequence[Function]) -> Portion:
    edits = (Edit(kernel.body_start, kernel.end, "{ ret void }") for kernel in kernels if kernel.body_start)
    text = "".join(splice(module.text, 0, len(module.text), edits))
    return Portion(text, frozenset(kernel.name for kernel in kernels))
