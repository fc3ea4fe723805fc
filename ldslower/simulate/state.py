"""The state of the running group, and its loads and stores, which write the trace."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ldslower.analysis.instructions import is_volatile
from ldslower.ir import types
from ldslower.ir.instructions import Instruction
from ldslower.ir.types import Type
from ldslower.simulate.arithmetic import APERTURES
from ldslower.simulate.lanes import (
    ALL_ONES,
    DATA,
    NOT_COMPUTED,
    POLLED,
    REREAD,
    STEERED,
    UNKNOWN,
    VOLATILE,
    Bits,
    Lanes,
    Mask,
    Numbers,
    blend,
    build,
    ones,
    scalars,
    scramble,
    steering,
)
from ldslower.simulate.memory import PrivateMemory, SharedMemory
from ldslower.simulate.symbols import ADDRESSED, DYNAMIC, FIRST_PARAMETER
from ldslower.simulate.trace import Access, AccessTrace, Fence, Kind, Pattern, Region, Site
from ldslower.simulate.world import World

_ACCESS_WORK = 4
_MOST_POLLED_READS = 4
_MOST_SWEPT_BYTES = 1 << 18
"""Of all work-items together."""


class State:
    """`mask` and `control` describe the work-items that are running now."""

    def __init__(self, world: World, trace: AccessTrace, regions: dict[int, Region]) -> None:
        self.world = world
        self.trace = trace
        self.private = PrivateMemory()
        self.mask: Mask = np.ones(trace.group.count, np.bool_)
        self.items: Numbers = np.arange(trace.group.count)
        self.control = 0
        self.own_control = 0
        """The part of `control` that comes from branches of the running function."""
        self.own_allocas = 0
        """The private address from which the running function's allocas lie."""
        self.calls: Site = ()
        self.work = 0
        self.stretch = 0
        self.run = 0
        self.is_optimised = True
        """Does llc merge accesses in the running function?"""
        self._patterns: dict[tuple[bytes, bytes], Pattern] = {}
        self._regions = regions
        self._shared = SharedMemory()
        self._unstored: list[Access] = []
        self._starts = np.arange(0, trace.group.count, trace.group.wave)
        self.barriers: Numbers = np.zeros(len(self._starts), np.int64)
        self._last_barrier: Site = ()
        self._has_polled = False
        self._is_out_of_step = False
        self._are_apart = False
        self._noise = scramble(world.items)

    def enter(self, mask: Mask) -> None:
        self.run += 1
        if mask is not self.mask:
            self.mask, self.items = mask, mask.nonzero()[0]

    # Synchronisation

    def fence(self, instruction: Instruction, order: Literal["release", "acquire", "barrier"]) -> None:
        self.run += 1
        self.trace.fences.append(Fence((instruction, *self.calls), order, len(self.trace.accesses), self.control))

    def barrier(self) -> None:
        """A wave takes part if any of its lanes does. The hardware counts arrivals, whichever barrier they are at."""
        arrives = np.logical_or.reduceat(self.mask, self._starts)
        self.barriers, self._last_barrier = self.barriers + arrives, self.trace.fences[-1].site
        self._has_polled = False
        self._are_apart = bool((self.barriers != self.barriers[0]).any())
        if self.control & (DATA | STEERED) and self._are_apart:
            self._is_out_of_step = True

    def unseen_synchronisation(self) -> None:
        self.stretch += 1
        self._has_polled |= len(self.items) < len(self.mask)

    def branch_on_data(self) -> None:
        """Waves at different barriers run one after the other here, so what they tell each other comes too late."""
        self._is_out_of_step |= self._are_apart

    def branch_on_poll(self) -> None:
        """The wave may have waited for another, so that nothing up to the next barrier is known to race."""
        self._has_polled = True
        for access in reversed(self.trace.accesses[-_MOST_POLLED_READS:]):
            if access.kind == "read" and is_volatile(access.site[0]):
                access.control |= STEERED

    # Memory

    def _by_space(self, pointer: Lanes, space: int | None) -> Iterator[tuple[int | None, Bits, Mask]]:
        """The address spaces that the running work-items point into, each with the addresses and those work-items."""
        bits = pointer.bits
        if space != types.FLAT:
            yield space, bits, self.mask
            return
        rest = self.mask
        for inner, aperture in APERTURES.items():
            if isinstance(bits, int):
                if bits >> 32 == aperture:
                    yield inner, bits & ones(32), self.mask
                    return
            elif (inside := self.mask & (bits >> 32 == aperture)).any():
                yield inner, bits & ones(32), inside
                rest = rest & ~inside
        if rest.any():
            yield types.GLOBAL, bits, rest

    def _region(self, number: int) -> Region | None:
        if number not in self._regions:
            parameters = [found for found in self.world.kernel.parameters if found.type.space == types.LDS]
            if variable := self.world.symbols.variables.get(number):
                size = variable.tail.type.size if variable.is_definition else None
                self._regions[number] = Region(variable.name, size, variable)
            elif number not in (ADDRESSED, DYNAMIC) and 0 <= number - FIRST_PARAMETER < len(parameters):
                self._regions[number] = Region(f"%{parameters[number - FIRST_PARAMETER].name}", None)
        return self._regions.get(number)

    def _places(self, address: Bits, depends: int, mask: Mask) -> Iterator[tuple[int, Pattern, int]]:
        """Each region that the work-items point into, by its number, with their pattern and the first one's offset."""
        items = self.items if mask is self.mask else mask.nonzero()[0]
        if isinstance(address, int):
            addresses = np.full(len(items), address, np.uint32).view(np.int32)
        else:
            addresses = (address if len(items) == len(address) else address[items]).astype(np.int32)
        shift = self.world.symbols.region_bits
        half, start = 1 << shift - 1, int(addresses[0])
        pattern, number = self._pattern(items, addresses), start + half >> shift
        if start + pattern.lowest + half >> shift == start + pattern.highest + half >> shift:
            yield number, pattern, start - (number << shift)
        elif not depends & DATA:
            numbers = addresses + half >> shift
            for number in sorted(set(numbers.tolist())):
                inside = addresses[numbers == number]
                yield number, self._pattern(items[numbers == number], inside), int(inside[0]) - (number << shift)

    def _pattern(self, items: Numbers, addresses: NDArray[np.int32]) -> Pattern:
        steps = addresses - addresses[0]
        key = b"" if len(items) == len(self.mask) else items.tobytes(), steps.tobytes()
        if key not in self._patterns:
            self._patterns[key] = Pattern(items, steps.astype(np.int64), int(steps.min()), int(steps.max()))
        return self._patterns[key]

    def _record(
        self, instruction: Instruction, kind: Kind, pointer: Lanes, mask: Mask, space: int | None, size: int, align: int
    ) -> list[Access]:
        """An address that is in no region, as noise may be, is dropped."""
        control = self.control | (STEERED if self._has_polled or self._is_out_of_step else 0)
        self.run += not self.is_optimised
        self.work += _ACCESS_WORK
        self.trace.depends |= pointer.depends
        site, is_flat = (instruction, *self.calls), space == types.FLAT
        when = pointer.depends, control, self.barriers, self._last_barrier, self.stretch, self.run
        found = [
            Access(site, kind, region, pattern, start, size, align, is_flat, *when, [])
            for number, pattern, start in self._places(
                pointer.bits & ones(32) if is_flat else pointer.bits, pointer.depends, mask
            )
            if size and (region := self._region(number))
        ]
        self.trace.accesses += found
        return found

    def _spread(self, accesses: list[Access], loaded: list[Bits], is_uniform: bool, type: Type) -> Lanes:
        if is_uniform and accesses:
            return Lanes(int(loaded[0][0]) & ones(type.bits), DATA | REREAD)
        bits = self._noise.copy()
        for access, values in zip(accesses, loaded, strict=True):
            bits[access.items] = values
        return Lanes(bits & ones(type.bits), DATA | REREAD)

    def load(
        self, instruction: Instruction, pointer: Lanes, space: int | None, type: Type, align: int, is_used: bool = True
    ) -> Lanes:
        result = NOT_COMPUTED
        for inner, address, mask in self._by_space(pointer, space):
            accesses = []
            if inner == types.LDS:
                accesses = self._record(instruction, "read", pointer, mask, space, type.store_size, align)
            if is_used:
                value = self._read(inner, address, mask, type, accesses)
                result = value if result is NOT_COMPUTED else blend(mask, value, result)
                if inner != types.PRIVATE and (instruction.parts.ordering or is_volatile(instruction)):
                    result = result.tainted(POLLED if instruction.parts.ordering else VOLATILE)
        return result.tainted(pointer.depends)

    def _read(self, space: int | None, address: Bits, mask: Mask, type: Type, accesses: list[Access]) -> Lanes:
        def scalar(offset: int, inner: Type) -> Lanes:
            self.work += 2
            if space == types.LDS:
                shared = self._settled()
                loaded = [shared.load(each.region, each.offsets + offset, inner.store_size) for each in accesses]
                return self._spread(accesses, loaded, isinstance(address, int), inner)
            moved = address + offset & ALL_ONES if offset else address
            if space == types.PRIVATE:
                return self.private.load(moved, inner.store_size, mask)
            return self.world.load(moved, inner)

        return build(type, scalar)

    def store(
        self, instruction: Instruction, pointer: Lanes, space: int | None, type: Type, align: int, value: Lanes
    ) -> None:
        stored = scalars(value, type)
        self.work += len(stored)
        for inner, address, mask in self._by_space(pointer, space):
            if inner == types.PRIVATE:
                # An alloca is gone before the branches around its function's call join again.
                is_own = isinstance(address, int) and address >= self.own_allocas
                control = self.own_control if is_own else self.control
                for offset, size, scalar in stored:
                    steered = scalar.tainted(pointer.depends | steering(control))
                    self.private.store(address + offset, size, steered, mask)
            elif inner == types.LDS:
                for access in self._record(instruction, "write", pointer, mask, space, type.store_size, align):
                    access.stored = stored
                    self._unstored.append(access)

    def _settled(self) -> SharedMemory:
        """Most kernels never compute an address from what they read back, so stores are carried out only on demand."""
        for access in self._unstored:
            for offset, size, scalar in access.stored:
                bits = self._noise + access.run if scalar.depends & UNKNOWN else scalar.bits
                self._shared.store(access.region, access.offsets + offset, size, _of(bits, access.items))
        self._unstored.clear()
        return self._shared

    def update(self, instruction: Instruction, pointer: Lanes, operand: Lanes) -> Lanes:
        """An atomic. Only additions are carried out, since they hand out places in a buffer."""
        type, result = instruction.operands[1].type, Lanes(self._noise, DATA)
        space = instruction.operands[0].type.space
        for inner, _, mask in self._by_space(pointer, space):
            if inner == types.LDS:
                size, added = type.store_size, operand.bits if "add" in instruction.parts.flags else 0
                accesses = self._record(instruction, "update", pointer, mask, space, size, size)
                shared = self._settled()
                seen = [shared.add(each.region, each.offsets, size, _of(added, each.items)) for each in accesses]
                result = self._spread(accesses, seen, False, type)
            else:
                result = Lanes(self.world.items & ones(type.bits), DATA)
        if instruction.opcode == "cmpxchg":
            return Lanes(0, DATA | POLLED, (operand.tainted(DATA | POLLED), Lanes(1, DATA | POLLED)))
        return result.tainted(POLLED)

    def sweep(
        self, instruction: Instruction, kind: Kind, pointer: Lanes, space: int | None, size: int, align: int
    ) -> None:
        """One side of a copy that is too long for its bytes to be followed. It counts as one access."""
        for inner, _, mask in self._by_space(pointer, space):
            if inner == types.LDS and size * np.count_nonzero(mask) <= _MOST_SWEPT_BYTES:
                self._record(instruction, kind, pointer, mask, space, size, align)

    def clobber(self, pointer: Lanes, space: int | None, size: int) -> None:
        """Code that we do not follow may write there."""
        for inner, address, mask in self._by_space(pointer, space):
            if inner == types.PRIVATE:
                self.private.forget(address if isinstance(address, int) else int(address[mask].min()), size)


def _of(bits: Bits, items: Numbers) -> Bits:
    return bits if isinstance(bits, int) or len(bits) == len(items) else bits[items]
