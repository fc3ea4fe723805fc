"""What a proof may take for granted about a kernel's launch, its arguments and its constants."""

import numpy as np

from ldslower.amdgpu import intrinsics
from ldslower.ir import types
from ldslower.ir.entities import Function, Variable
from ldslower.ir.instructions import Instruction
from ldslower.ir.module import Module
from ldslower.ir.types import Type
from ldslower.ir.values import Value
from ldslower.simulate.builtins import AXIS_INTRINSICS, LIBRARY
from ldslower.simulate.lanes import Mask, Numbers, ones
from ldslower.simulate.launch import Argument, Group, Launch
from ldslower.simulate.proof import spans
from ldslower.simulate.proof.facts import (
    ADDRESSED,
    OFFSET_BITS,
    POISON,
    UNIFORM,
    UNKNOWN,
    Fact,
    Region,
    exact,
    width_of,
)
from ldslower.simulate.proof.operations import MOST_ELEMENTS, from_some_lane, indexed, opaque, operation, vector

_PACKET, _IMPLICIT = Region("launch", "llvm.amdgcn.dispatch.ptr"), Region("launch", "llvm.amdgcn.implicitarg.ptr")
_OUTSIDE = Fact(is_uniform=True, regions=frozenset())


def _start_of(region: Region, offset: int = 0) -> Fact:
    return Fact(offset, None, True, False, frozenset({region}))


def _from(low: int, high: int) -> Fact:
    return exact(low) if low == high else Fact(None, spans.between(low, high), True, False)


def _is_ragged(kernel: Function, launch: Launch) -> bool:
    """May the last group along an axis be smaller? OpenCL 2 allows that, while HIP and Triton launch whole groups."""
    stated = kernel.attributes.get("uniform-work-group-size")
    return launch.grid is None and (kernel.is_opencl_kernel if stated is None else stated == "false")


class Surroundings:
    """For one kernel at one launch. `has_launch_fields` says that the implicit arguments are those of version 5.

    `polls` says that the kernel may order its waves by other means than barriers, such as a lock. `constants` gathers
    the facts about constants, which are the same for all groups of one size.
    """

    def __init__(
        self,
        module: Module,
        kernel: Function,
        launch: Launch,
        group: Group,
        has_launch_fields: bool,
        polls: bool,
        constants: dict[Value, Fact],
    ) -> None:
        self.group, self._polls = group, polls
        self.everyone: Mask = np.ones(group.count, np.bool_)
        self._module, self._kernel, self._launch = module, kernel, launch
        self._known = dict(launch.arguments)
        self._is_opencl, self.is_ragged = kernel.is_opencl_kernel, _is_ragged(kernel, launch)
        self._items = np.arange(group.count, dtype=np.uint64)
        # In a smaller group of several rows the waves end elsewhere, so any two work-items may be in different ones.
        self._has_fixed_waves = not self.is_ragged or group.dimensions == 1
        self.waves: Numbers = np.arange(group.count) // (group.wave if self._has_fixed_waves else 1)
        self._constants = constants
        self._fields: dict[tuple[Region, int], tuple[int, Fact]] = {}
        for axis, size in enumerate(group.sizes):
            self._fields[_PACKET, 4 + 2 * axis] = 2, exact(size)
            if launch.grid:
                self._fields[_PACKET, 12 + 4 * axis] = 4, exact(size * launch.grid[axis] & ones(32))
            if has_launch_fields:
                self._fields[_IMPLICIT, 4 * axis] = 4, exact(launch.grid[axis]) if launch.grid else UNIFORM
                self._fields[_IMPLICIT, 12 + 2 * axis] = 2, exact(size)
                self._fields[_IMPLICIT, 18 + 2 * axis] = 2, _from(0, size - 1 if self.is_ragged else 0)

    def arguments(self) -> list[Fact]:
        return [self._argument(position, parameter) for position, parameter in enumerate(self._kernel.parameters)]

    def _argument(self, position: int, parameter: Value) -> Fact:
        if parameter.type.space == types.LDS and parameter.type.kind == "pointer":
            return _start_of(Region("argument" if self._is_opencl else "loose", f"%{parameter.name}"))
        if parameter.type.kind == "pointer":
            return UNKNOWN if parameter.type.space == types.PRIVATE else _OUTSIDE
        known = self._known.get(Argument(position))
        if known is not None and width_of(parameter.type):
            return exact(known & ones(parameter.type.bits))
        return Fact(is_uniform=True, may_be_poison=False)

    def constant(self, value: Value) -> Fact:
        if value not in self._constants:
            # This entry ends the recursion if an alias refers to itself.
            self._constants[value] = UNKNOWN
            self._constants[value] = self._evaluate(value)
        return self._constants[value]

    def _evaluate(self, value: Value) -> Fact:
        type = value.type
        if (number := value.integer) is not None and width_of(type):
            return exact(number & ones(type.bits))
        if value.is_undefined:
            return POISON if value.name == "poison" else UNKNOWN
        if value.kind == "global":
            return self._address(self._module.variables.get(value.name), type)
        if value.is_null and type.kind == "pointer":
            return _start_of(ADDRESSED) if type.space == types.LDS else _OUTSIDE
        operands = [self.constant(operand) for operand in value.operands]
        if type.kind == "vector" and type.count <= MOST_ELEMENTS and type.elements[0].kind == "integer":
            if value.kind == "aggregate":
                return vector(operands)
            if value.is_null or value.name == "splat":
                return vector((operands or [exact(0)]) * type.count)
        if value.kind == "expression" and value.name not in ("icmp", "splat"):
            return operation(value.name, value.operands, value.element or type, value.attributes)(
                operands, self.everyone
            )
        return opaque(operands, self.everyone)

    def _address(self, variable: Variable | None, type: Type) -> Fact:
        if variable is not None and variable.is_alias:
            return self.constant(variable.tail.initializer) if variable.tail.initializer else UNKNOWN
        if variable is None or not variable.is_lds:
            return UNIFORM if type.space == types.LDS else _OUTSIDE
        if variable.address is not None:
            return _start_of(ADDRESSED, variable.address & ones(OFFSET_BITS))
        size = variable.tail.type.size
        if size and variable.is_definition and not variable.attachment("absolute_symbol"):
            return _start_of(Region("variable", variable.name, size))
        is_dynamic = not size and not variable.is_definition and not variable.attachment("absolute_symbol")
        return _start_of(Region("dynamic") if is_dynamic else Region("loose", variable.name))

    def load(self, load: Instruction, pointer: Fact) -> Fact:
        """The result of a plain load, on a path that is together."""
        space = load.operands[0].type.space
        if space == types.PRIVATE or (space == types.FLAT and pointer.regions is None) or not pointer.is_shared:
            return UNKNOWN
        if self._polls and space not in (types.LDS, types.CONSTANT) and not load.attachment("invariant.load"):
            # Under a lock, memory may change between the loads of two waves with no race.
            return UNKNOWN
        type, regions = load.parts.type, pointer.regions or ()
        if isinstance(pointer.bits, int) and len(regions) == 1:
            (region,) = regions
            if type.kind == "vector" and type.count <= MOST_ELEMENTS and type.elements[0].bits % 8 == 0:
                inner = type.elements[0]
                return vector(
                    [self._field(region, pointer.bits + at * inner.bits // 8, inner) for at in range(type.count)]
                )
            return self._field(region, pointer.bits, type)
        return UNIFORM

    def _field(self, region: Region, offset: int, type: Type) -> Fact:
        """Two sizes may be loaded as one integer."""
        bits, done = 0, 0
        while type.kind == "integer" and (found := self._fields.get((region, offset + done // 8))):
            size, fact = found
            if 8 * size == type.bits and not done:
                return fact
            if fact.bits is None:
                break
            bits, done = bits | fact.bits << done, done + 8 * size
            if done == type.bits <= 64:
                return exact(bits)
        return UNIFORM

    def builtin(self, call: Instruction, operands: list[Fact], mask: Mask, is_together: bool) -> Fact | None:
        """The result of a call that asks about the launch or about other lanes; None for any other."""
        callee, stem = call.callee or "", intrinsics.stem_of(call.callee)
        if callee in AXIS_INTRINSICS:
            return self._along(*AXIS_INTRINSICS[callee])
        if callee in LIBRARY:
            axis = operands[0].bits if operands else None
            is_axis = isinstance(axis, int) and axis < 3 and call.parts.type.bits in (32, 64)
            return self._along(LIBRARY[callee], axis or 0) if is_axis else UNKNOWN
        if callee in (_PACKET.name, _IMPLICIT.name):
            return _start_of(Region("launch", callee))
        if callee == intrinsics.DYNAMIC_MARKER:
            return _start_of(Region("dynamic"))
        if stem == "llvm.amdgcn.wavefrontsize":
            return exact(self.group.wave)
        if stem in ("llvm.amdgcn.mbcnt.lo", "llvm.amdgcn.mbcnt.hi"):
            lanes, start = (fact.bits for fact in operands)
            if not self._has_fixed_waves or lanes is None or start is None:
                return UNKNOWN
            below = (1 << self._items % self.group.wave) - 1 >> 32 * stem.endswith("hi")
            counts = np.bitwise_count(lanes & below).astype(np.uint64)
            return Fact(counts + start & ones(32), may_be_poison=any(one.may_be_poison for one in operands))
        if stem == "llvm.amdgcn.readfirstlane":
            if not is_together or not (self._has_fixed_waves or operands[0].is_shared):
                return UNKNOWN
            return from_some_lane(operands[0], width_of(call.parts.type), mask, self.waves)
        return None

    def lane_addresses(self, copy: Instruction, base: Fact, stride: int, mask: Mask) -> Fact:
        """Where a direct-to-LDS load puts each lane's data: at its wave's base, and a stride further for each lane."""
        if not self._has_fixed_waves:
            return Fact(regions=base.regions)
        base = from_some_lane(base, OFFSET_BITS, mask, self.waves)
        offsets = self._items % self.group.wave * stride + ((copy.operands[-2].integer or 0) & ones(OFFSET_BITS))
        return indexed(0, [(1, OFFSET_BITS, 1)], [base, exact(offsets & ones(OFFSET_BITS), is_uniform=False)], mask)

    def _along(self, name: str, axis: int) -> Fact:
        size, grid = self.group.sizes[axis], self._launch.grid
        match name:
            case "get_local_id":
                x, y, _ = self.group.sizes
                return exact(self._items // (1, x, x * y)[axis] % size, is_uniform=False) if size > 1 else exact(0)
            case "get_group_id":
                return _from(0, grid[axis] - 1 if grid else ones(32))
            case "get_local_size":
                return _from(1 if self.is_ragged else size, size)
            case "get_enqueued_local_size":
                return exact(size)
            case "get_num_groups" if grid:
                return exact(grid[axis])
        # The global id has an offset, which the host may choose.
        return UNKNOWN if name == "get_global_id" else UNIFORM
