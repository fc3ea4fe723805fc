"""Says which variable an access means, in modules that are lowered and in those that are not."""

from collections.abc import Iterable

import msgspec

from ldslower.amdgpu.target import declared_frame
from ldslower.formats import records
from ldslower.ir.entities import Function, Variable
from ldslower.ir.module import Module
from ldslower.simulate.events import Region

DYNAMIC_NAME = "dynamic LDS"
"""What users are shown where no variable stands for it."""


class Holder(msgspec.Struct, frozen=True):
    """A variable, or what stands for one: a pointer parameter, dynamic LDS, or the slices of a promoted alloca."""

    name: str
    """As in the IR, without `@`. A parameter or an alloca has its `%`."""
    region: Region
    start: int
    """Where it starts in the region."""
    size: int | None
    variable: Variable | None = None
    """Its global, if the module still has one."""
    is_dynamic: bool = False

    def name_in(self, kernel: Function) -> str:
        """`name`, or "argument 2" for a parameter that has only a number."""
        numbered = (f"%{one.name}" if one.name.isdigit() else None for one in kernel.parameters)
        return next((f"argument {place}" for place, name in enumerate(numbered, 1) if name == self.name), self.name)


class Holders:
    """Finds the holder of each access of one kernel."""

    def __init__(self, module: Module, kernel: Function, reached: Iterable[Variable], region: Region) -> None:
        """`region` is that of everything with an address."""
        self._region = region
        self._frame = next(iter(declared_frame(kernel.attributes)), None)
        recorded = records.read_records(module, kernel.attachment(records.FRAME))
        self._addressed = [
            Holder(one.name, region, one.address, None if one.stride else one.size, module.variables.get(one.name))
            for one in recorded
        ]
        self._addressed += [
            Holder(variable.name, region, variable.address, variable.tail.type.size, variable)
            for variable in reached
            if variable.address is not None and variable.tail.type.size
        ]
        self._recorded = len(recorded)

    def structs_around(self, holder: Holder) -> list[Variable]:
        """The variables with an address that hold its first byte, such as the struct of an earlier lowering."""
        return [
            other.variable
            for other in self._addressed[self._recorded :]
            if other.variable and other.region is holder.region and 0 <= holder.start - other.start < (other.size or 0)
        ]

    def at(self, region: Region, first: int, last: int) -> Holder:
        """The holder of these bytes. Where variables share bytes, it is the smallest one that covers them all."""
        if region is not self._region:
            return Holder(region.name, region, 0, region.size, region.variable, region.is_dynamic)
        if self._frame is not None and first >= self._frame:
            size = None if region.size is None else region.size - self._frame
            return Holder(DYNAMIC_NAME, region, self._frame, size, is_dynamic=True)
        # The variables that a lowering recorded say more than the struct that holds them, so they come first.
        for holders in (self._addressed[: self._recorded], self._addressed[self._recorded :]):
            ranks = {
                holder: (holder.size is None, last >= holder.start + (holder.size or 0), -holder.start, holder.size)
                for holder in holders
                if holder.start <= first and (holder.size is None or first < holder.start + holder.size)
            }
            if ranks:
                return min(ranks, key=ranks.__getitem__)
        return Holder("the frame", region, 0, region.size)
