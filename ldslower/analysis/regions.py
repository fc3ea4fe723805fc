"""Tells two accesses apart: by the bytes of LDS that each may touch, or by the objects that they point into."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from ldslower.analysis.bounds import Bounds, Ranges
from ldslower.analysis.facts import MOST_DEPTH, Facts, Origin
from ldslower.ir import types
from ldslower.ir.values import Value, index_steps

_DEVICE_MEMORY = (types.GLOBAL, types.CONSTANT)
_ANYWHERE = "#any"
_DYNAMIC = "#dynamic"
"""Stands for all zero-size globals, which start at one address. A kernel's LDS arguments may overlap them."""
_ARGUMENT = "#argument"


class Region(NamedTuple):
    """Some of the bytes of one variable."""

    variable: str
    low: float = -math.inf
    end: float = math.inf

    def meets(self, other: "Region") -> bool:
        names = {self.variable, other.variable}
        if len(names) == 1:
            return self.low < other.end and other.low < self.end
        return _ANYWHERE in names or all(name.startswith((_DYNAMIC, _ARGUMENT)) for name in names)


Regions = frozenset[Region]
EVERYWHERE = frozenset({Region(_ANYWHERE)})


def meet(first: Regions, second: Regions) -> bool:
    return any(one.meets(other) for one in first for other in second)


def starts_inside(first: Regions, second: Regions) -> bool:
    """Is the lowest byte that `first` may name known, and among those of `second`?"""
    return all(math.isfinite(one.low) and meet(frozenset({one._replace(end=one.low + 1)}), second) for one in first)


def regions_of(ranges: Ranges, pointer: Value, size: float, arguments: Mapping[str, Regions]) -> Regions:
    """The bytes that an access of `size` bytes may touch. Empty if the pointer is not into LDS.

    `arguments` says where the function's parameters may point, if its caller is known.
    """
    facts = ranges.facts
    base, offset = _base_and_offset(ranges, pointer)
    origins = facts.origins(base)
    found = frozenset(region for origin in origins for region in _around(ranges, origin, arguments))
    if offset is None or [origin.root.spelling for origin in origins] != [base.spelling]:
        return frozenset(Region(region.variable) for region in found)
    return frozenset(
        Region(region.variable, region.low + offset.low, region.end - 1 + offset.high + size) for region in found
    )


def _base_and_offset(ranges: Ranges, pointer: Value) -> tuple[Value, Bounds | None]:
    """Follows getelementptrs and casts back. The offset is None if it could wrap around."""
    offset = Bounds.exactly(0)
    for _ in range(MOST_DEPTH):
        operation = ranges.facts.operation(pointer)
        if operation.opcode == "getelementptr" and pointer.type.kind == "pointer" and operation.element.sized:
            constant, computed = index_steps(operation.element, operation.operands[1:])
            offset = offset.plus(Bounds.exactly(constant))
            for index, stride in computed:
                offset = offset.plus(ranges.of(index).times(stride))
        elif operation.opcode not in ("addrspacecast", "bitcast"):
            break
        pointer = operation.operands[0]
    return pointer, offset if offset.fits(31) else None


def _around(ranges: Ranges, origin: Origin, arguments: Mapping[str, Regions]) -> Regions:
    """The one byte that the origin points at, if that is known, and otherwise all that it may point into."""
    facts, root = ranges.facts, origin.root
    if origin.space not in (types.LDS, types.FLAT) or root.is_undefined:
        return frozenset()
    if root.kind == "global":
        variable = facts.module.variables.get(root.name)
        if variable is None or variable.is_alias:
            return EVERYWHERE
        if not variable.is_lds:
            return frozenset()
        name = variable.name if variable.tail.type.size else _DYNAMIC
        return frozenset({Region(name, 0, 1)})
    if root.kind == "local" and root.name in facts.parameters:
        if not facts.body.function.is_kernel:
            return arguments.get(root.name, EVERYWHERE)
        # The host cannot make a flat address of LDS.
        return frozenset({Region(f"{_ARGUMENT} {root.name}", 0, 1)} if origin.space == types.LDS else ())
    return EVERYWHERE


def are_apart(facts: Facts, first: Value, second: Value) -> bool:
    """Do these pointers point into different objects?"""
    return all(_are_apart(facts, one, other) for one in facts.origins(first) for other in facts.origins(second))


def _are_apart(facts: Facts, one: Origin, other: Origin) -> bool:
    if any(left.space == types.LDS and right.space in _DEVICE_MEMORY for left, right in ((one, other), (other, one))):
        return True
    if one.root.spelling == other.root.spelling:
        return False
    roots = one.root, other.root
    parameters = [
        facts.parameters[root.name] for root in roots if root.kind == "local" and root.name in facts.parameters
    ]
    variables = [facts.module.variables.get(root.name) for root in roots if root.kind == "global"]
    if len(parameters) + len(variables) < 2:
        return False
    if parameters:
        return any("noalias" in parameter.attributes for parameter in parameters)
    # All dynamic LDS starts at one address, and pinned variables lie wherever they were put.
    return all(each and not each.is_alias and each.tail.type.size and each.address is None for each in variables)
