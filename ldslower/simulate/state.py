"""The state of the running group, and its loads and stores. Only the interpreter and its parts see it."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ldslower.analysis.instructions import is_volatile
from ldslower.ir import types
from ldslower.ir.instructions import Instruction
from ldslower.ir.types import Type
from ldslower.simulate.address_map import ADDRESSED, DYNAMIC, FIRST_PARAMETER
from ldslower.simulate.arithmetic import APERTURES
from ldslower.simulate.events import Access, AccessKind, Blindness, Pattern, Poll, Region, Site, Unseen, Visit
from ldslower.simulate.lanes import (
    ALL_ONES,
    DATA,
    FOREIGN,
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
    composite,
    members,
    ones,
    scalars,
    scramble,
    through_branches,
)
from ldslower.simulate.memory import PrivateMemory, SharedMemory
from ldslower.simulate.trace import Trace
from ldslower.simulate.world import World

_ACCESS_WORK = 4
_MOST_POLLED_READS = 4
_MOST_SWEPT_BYTES = 1 << 18
"""The longest copy that is recorded, summed over the work-items."""


class State:
    """`mask`, `control` and `visit` describe the work-items that are running now."""

    visit: Visit

    def __init__(self, world: World, trace: Trace, regions: dict[int, Region]) -> None:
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
        self.window = 0
        """See `Access.window`."""
        self.is_optimised = True
        """Does llc merge accesses in the running function?"""
        self._patterns: dict[tuple[bytes, bytes], Pattern] = {}
        self._regions = regions
        self._shared = SharedMemory()
        self._unstored: list[Access] = []
        self._no_steps = np.zeros(trace.group.count, np.int32)
        self._noise = scramble(world.items)

    def enter(self, mask: Mask) -> None:
        self.window += 1
        if mask is not self.mask:
            self.mask, self.items = mask, mask.nonzero()[0]

    def here(self, instruction: Instruction) -> tuple[Site, Numbers, int]:
        """The fields that every event has, for an instruction that is running now."""
        return (instruction, *self.calls), self.items, self.control

    def unseen(self, instruction: Instruction, cause: Blindness) -> None:
        self.trace.add(Unseen(*self.here(instruction), cause))

    def poll(self, branch: Instruction) -> None:
        """The last few volatile reads may be the flag that the wave waits for, and those race on purpose."""
        self.trace.add(Poll(*self.here(branch)))
        for access in reversed(self.trace.accesses[-_MOST_POLLED_READS:]):
            if access.kind == "read" and (is_volatile(access.site[0]) or access.is_assembly):
                access.control |= STEERED

    def _by_space(
        self, pointer: Lanes, space: int | None, mask: Mask | None = None
    ) -> Iterator[tuple[int | None, Bits, Mask]]:
        """The address spaces that the running work-items point into, each with the addresses and those work-items."""
        bits, mask = pointer.bits, self.mask if mask is None else mask
        if space != types.FLAT:
            yield space, bits, mask
            return
        rest = mask
        for inner, aperture in APERTURES.items():
            if isinstance(bits, int):
                if bits >> 32 == aperture:
                    yield inner, bits & ones(32), mask
                    return
            elif (inside := mask & (bits >> 32 == aperture)).any():
                yield inner, bits & ones(32), inside
                rest = rest & ~inside
        if rest.any():
            yield types.GLOBAL, bits, rest

    def _region(self, number: int) -> Region | None:
        if region := self.world.address_map.region(number):
            return region
        if number not in self._regions:
            parameters = [found for found in self.world.kernel.parameters if found.type.space == types.LDS]
            if number not in (ADDRESSED, DYNAMIC) and 0 <= number - FIRST_PARAMETER < len(parameters):
                self._regions[number] = Region(f"%{parameters[number - FIRST_PARAMETER].name}", None)
        return self._regions.get(number)

    def _places(self, address: Bits, depends: int, items: Numbers) -> Iterator[tuple[int, Pattern, int]]:
        """Each region that the work-items point into, by its number, with their pattern and the first one's offset."""
        shift = self.world.address_map.region_bits
        half = 1 << shift - 1
        if isinstance(address, int):
            start = (address & ones(32) ^ 1 << 31) - (1 << 31)
            number = start + half >> shift
            yield number, self._pattern(items, self._no_steps[: len(items)]), start - (number << shift)
            return
        addresses = (address if len(items) == len(address) else address[items]).astype(np.int32)
        start = addresses.item(0)
        pattern, number = self._pattern(items, addresses - start), start + half >> shift
        if start + pattern.lowest + half >> shift == start + pattern.highest + half >> shift:
            yield number, pattern, start - (number << shift)
        elif not depends & DATA:
            numbers = addresses + half >> shift
            for number in sorted(set(numbers.tolist())):
                inside = addresses[numbers == number]
                pattern = self._pattern(items[numbers == number], inside - inside[0])
                yield number, pattern, int(inside[0]) - (number << shift)

    def _pattern(self, items: Numbers, steps: NDArray[np.int32]) -> Pattern:
        key = b"" if len(items) == len(self.mask) else items.tobytes(), steps.tobytes()
        if (pattern := self._patterns.get(key)) is None:
            pattern = self._patterns[key] = Pattern(items, steps.astype(np.int64), int(steps.min()), int(steps.max()))
        return pattern

    def _record(
        self,
        instruction: Instruction,
        kind: AccessKind,
        pointer: Lanes,
        mask: Mask,
        space: int | None,
        size: int,
        align: int,
        is_copied: bool = False,
    ) -> list[Access]:
        control = self.control | (STEERED if self.trace.ordering.is_uncertain else 0)
        self.window += not self.is_optimised
        self.trace.work += _ACCESS_WORK
        self.trace.depends |= pointer.depends
        site, is_flat = (instruction, *self.calls), space == types.FLAT
        address, depends = pointer.bits & ones(32) if is_flat else pointer.bits, pointer.depends
        items = self.items if mask is self.mask else mask.nonzero()[0]
        found, unplaced = [], len(items)
        for number, pattern, start in self._places(address, depends, items) if size else ():
            if region := self._region(number):
                whose = site, pattern.items, control, kind, region, pattern
                access = Access(*whose, start, size, align, is_flat, depends, self.window, [], self.visit, is_copied)
                self.trace.add(access)
                found.append(access)
                unplaced -= len(pattern.items)
        if size and unplaced:
            self.unseen(instruction, "address")
        return found

    def _spread(self, accesses: list[Access], loaded: list[Bits], count: int, type: Type) -> list[Lanes]:
        """Makes `count` scalars. Each access has loaded a row for each, and the other work-items get noise."""
        if len(accesses) == 1 and len(accesses[0].items) == len(self.mask):
            bits = loaded[0]
        else:
            bits = np.tile(self._noise, (count, 1))
            for access, values in zip(accesses, loaded, strict=True):
                bits[:, access.items] = values
        depends = self._origin(accesses)
        return [Lanes(row, depends) for row in bits & ones(type.bits)]

    def _origin(self, accesses: list[Access]) -> int:
        """What the values that these accesses read depend on."""
        is_foreign = any(self._shared.has_foreign(each.region, each.first, each.last) for each in accesses)
        return DATA | REREAD | FOREIGN * is_foreign

    def load(
        self, instruction: Instruction, pointer: Lanes, space: int | None, type: Type, align: int, is_used: bool = True
    ) -> Lanes:
        result = NOT_COMPUTED
        for inner, address, mask in self._by_space(pointer, space):
            accesses = []
            if inner == types.LDS:
                accesses = self._record(instruction, "read", pointer, mask, space, type.store_size, align)
            if is_used:
                value = self._read(inner, address, mask, type, accesses).tainted(pointer.depends)
                for access in accesses:
                    access.loaded = value
                result = value if result is NOT_COMPUTED else blend(mask, value, result)
                if inner != types.PRIVATE and (instruction.parts.ordering or is_volatile(instruction)):
                    result = result.tainted(POLLED if instruction.parts.ordering else VOLATILE)
        return result.tainted(pointer.depends)

    def _read_shared(self, accesses: list[Access], is_uniform: bool, type: Type) -> Lanes:
        shared = self._settled()

        def fetch(offsets: Sequence[int], inner: Type) -> list[Lanes]:
            self.trace.work += 2 * len(offsets)
            if is_uniform and accesses:
                bits = shared.load(accesses[0].region, np.array(offsets) + accesses[0].start, inner.store_size)
                depends = self._origin(accesses)
                return [Lanes(one & ones(inner.bits), depends) for one in bits.tolist()]
            column = np.array(offsets)[:, None]
            loaded = [shared.load(each.region, each.offsets + column, inner.store_size) for each in accesses]
            return self._spread(accesses, loaded, len(offsets), inner)

        if type.kind == "vector" and (listed := members(type)):
            return composite(fetch([offset for offset, _ in listed], type.elements[0]))
        return build(type, lambda offset, inner: fetch([offset], inner)[0])

    def _read(self, space: int | None, address: Bits, mask: Mask, type: Type, accesses: list[Access]) -> Lanes:
        if space == types.LDS:
            return self._read_shared(accesses, isinstance(address, int), type)

        def scalar(offset: int, inner: Type) -> Lanes:
            self.trace.work += 2
            moved = address + offset & ALL_ONES if offset else address
            if space == types.PRIVATE:
                return self.private.load(moved, inner.store_size, mask)
            value = self.world.load(moved, inner)
            return value.tainted(FOREIGN) if value.depends & DATA else value

        return build(type, scalar)

    def store(
        self, instruction: Instruction, pointer: Lanes, space: int | None, type: Type, align: int, value: Lanes
    ) -> None:
        stored = scalars(value, type)
        self.trace.work += len(stored)
        for inner, address, mask in self._by_space(pointer, space):
            if inner == types.PRIVATE:
                # Branches in the callers cannot steer a function's own alloca: it is gone before they join again.
                is_own = isinstance(address, int) and address >= self.own_allocas
                control = self.own_control if is_own else self.control
                for offset, size, scalar in stored:
                    steered = scalar.tainted(pointer.depends | through_branches(control))
                    self.private.store(address + offset, size, steered, mask)
            elif inner == types.LDS:
                for access in self._record(instruction, "write", pointer, mask, space, type.store_size, align):
                    access.stored = stored
                    self._unstored.append(access)

    def _settled(self) -> SharedMemory:
        """Most kernels never compute an address from what they read back, so stores are carried out only on demand."""
        for access in self._unstored:
            if any(scalar.depends & (FOREIGN | UNKNOWN) for _, _, scalar in access.stored):
                self._shared.mark_foreign(access.region, access.first, access.last)
            for offset, size, scalar in access.stored:
                bits = self._noise + access.window if scalar.depends & UNKNOWN else scalar.bits
                self._shared.store(access.region, access.offsets + offset, size, _of(bits, access.items))
        self._unstored.clear()
        return self._shared

    def update(self, instruction: Instruction, pointer: Lanes, operand: Lanes) -> Lanes:
        """An atomic update. Only additions are carried out, since their results often become indices."""
        type, result = instruction.operands[1].type, Lanes(self._noise, DATA)
        space = instruction.operands[0].type.space
        for inner, _, mask in self._by_space(pointer, space):
            if inner == types.LDS:
                size, added = type.store_size, operand.bits if "add" in instruction.parts.flags else 0
                accesses = self._record(instruction, "update", pointer, mask, space, size, size)
                shared = self._settled()
                seen = [shared.add(each.region, each.offsets, size, _of(added, each.items)) for each in accesses]
                (result,) = self._spread(accesses, [row[None] for row in seen], 1, type)
            else:
                result = Lanes(self.world.items & ones(type.bits), DATA)
        if instruction.opcode == "cmpxchg":
            return Lanes(0, DATA | POLLED, (operand.tainted(DATA | POLLED), Lanes(1, DATA | POLLED)))
        return result.tainted(POLLED)

    def touch(
        self,
        instruction: Instruction,
        kind: AccessKind,
        pointer: Lanes,
        space: int | None,
        size: int,
        is_copied: bool = False,
        mask: Mask | None = None,
    ) -> list[Access]:
        """An access by a copy or by assembly, in one piece. What it writes is not known."""
        found = []
        for inner, _, inside in self._by_space(pointer, space, mask):
            if inner == types.LDS and size * np.count_nonzero(inside) > _MOST_SWEPT_BYTES:
                self.unseen(instruction, "length")
            elif inner == types.LDS:
                found += self._record(instruction, kind, pointer, inside, space, size, 16, is_copied)
        for access in found if kind == "write" else ():
            access.stored = [(offset, min(size, 4), NOT_COMPUTED) for offset in range(0, min(size, 16), 4)]
            access.stored += [(16, size - 16, NOT_COMPUTED)] * (size > 16)
            self._unstored.append(access)
        return found

    def sweep(
        self,
        instruction: Instruction,
        kind: AccessKind,
        pointer: Lanes,
        space: int | None,
        size: int | None,
        align: int,
    ) -> None:
        """One side of a copy whose bytes are not followed. It is one access, if its size is known and modest."""
        for inner, _, mask in self._by_space(pointer, space):
            if inner != types.LDS:
                continue
            if size is None or size * np.count_nonzero(mask) > _MOST_SWEPT_BYTES:
                self.unseen(instruction, "length")
            else:
                self._record(instruction, kind, pointer, mask, space, size, align)

    def clobber(self, pointer: Lanes, space: int | None, size: int) -> None:
        """Forgets the private bytes at a pointer, because code that we do not follow may write them."""
        for inner, address, mask in self._by_space(pointer, space):
            if inner == types.PRIVATE:
                self.private.forget(address if isinstance(address, int) else int(address[mask].min()), size)


def _of(bits: Bits, items: Numbers) -> Bits:
    return bits if isinstance(bits, int) or len(bits) == len(items) else bits[items]
