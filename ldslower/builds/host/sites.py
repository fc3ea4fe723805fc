"""Reads the launch sites of a host module that `folding` prepared and LLVM then optimised."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from ldslower.analysis.control import ControlFlow
from ldslower.builds.host.guards import Guards
from ldslower.builds.host.stubs import REGISTER, is_stub
from ldslower.ir.body import Body
from ldslower.ir.debuginfo import Locator
from ldslower.ir.entities import Function, Variable
from ldslower.ir.instructions import Instruction
from ldslower.ir.module import Module
from ldslower.ir.values import Value
from ldslower.simulate.launch import Argument, Launch, Sizes

PUSH = "__hipPushCallConfiguration"
DIRECT_LAUNCHES = frozenset(
    f"{name}{suffix}"
    for name in ("hipLaunchKernel", "hipLaunchCooperativeKernel", "hipExtLaunchKernel")
    for suffix in ("", "_spt")
)
"""Each starts with the handle, the grid, the group, an array of the arguments' addresses and the dynamic bytes."""

# These take a kernel's handle, and do not launch it.
_QUERIES = (REGISTER, "hipFuncSet", "hipFuncGet", "hipOccupancy", "hipKernelNameRef")
# Under the x86-64 System V convention a `dim3` is two operands: x and y in one, and then z.
_DIMENSIONS = ["i64", "i32"]
_MODEST_BYTES = 32_768
"""Every processor has this much LDS."""


@dataclass(frozen=True)
class Site:
    """A place that launches a kernel, or that takes its address and so may launch it in any way."""

    symbol: str
    """The kernel's stub or handle."""
    launch: Launch
    """Its arguments are numbered as the stub's parameters."""


def sites_in(module: Module, handles: Collection[str]) -> Iterator[Site]:
    """`handles` are those that the module defines. Any constant that it only declares may be another file's handle."""
    declared = (name for name, one in module.variables.items() if not one.is_definition and one.is_constant)
    symbols, locator = {*handles, *declared, *filter(is_stub, module.functions)}, Locator(module)
    for function in module.functions.values():
        if function.is_definition and not is_stub(function.name):
            yield from _sites_of(function, symbols, locator)
    for variable in module.variables.values():
        if variable.name not in handles and not variable.is_only_metadata:
            yield from _in_table(variable, symbols)


def _in_table(variable: Variable, symbols: Collection[str]) -> Iterator[Site]:
    return (Site(reference.name, Launch()) for reference in variable.references if reference.name in symbols)


def _sites_of(function: Function, symbols: Collection[str], locator: Locator) -> Iterator[Site]:
    if not (mentions := [reference for reference in function.references if reference.name in symbols]):
        return
    flow = ControlFlow(body := Body(function))
    for mention in mentions:
        user = body.containing(mention.start)
        if user is None or user.block not in flow.successors or (user.callee or "").startswith(_QUERIES):
            continue
        launch, place = Launch(), user
        if user.callee in DIRECT_LAUNCHES and user.operands[0].name == mention.name and len(user.operands) > 6:
            launch = _configured(user.operands[1:5], user.operands[6])
        elif mention.called and (push := _push_before(flow, user)) and len(push.operands) > 4:
            launch, place = _with_arguments(_configured(push.operands[:4], push.operands[4]), flow, user), push
        # `if (bytes <= available)` keeps a large launch from the processors that lack the room, perhaps from ours.
        added = launch.dynamic_bytes or 0
        if added > _MODEST_BYTES and Guards(flow, user.block).compares_with(added - 1):
            launch = replace(launch, dynamic_bytes=None)
        position = locator.position(place)
        yield Site(mention.name, replace(launch, site=position if position.in_source else None))


def _push_before(flow: ControlFlow, call: Instruction) -> Instruction | None:
    """The one call that configures this launch, on every way to it. The arguments are computed between the two."""
    found, seen, pending = set[Instruction](), set[str](), [(call.block, call.index)]
    while pending:
        block, end = pending.pop()
        earlier = [one for one in flow.body.blocks[block].instructions if one.index < end and one in flow.body.calls]
        # A call through a pointer may be a launch too, which would use the configuration up.
        names = ((one, flow.body.calls[one]) for one in reversed(earlier))
        last = next((one for one, name in names if name is None or name == PUSH or is_stub(name)), None)
        if last is not None:
            found.add(last)
        elif not flow.predecessors[block]:
            return None
        else:
            pending += ((name, len(flow.body.instructions)) for name in flow.predecessors[block] if name not in seen)
            seen.update(flow.predecessors[block])
    return found.pop() if [one.callee for one in found] == [PUSH] else None


def _configured(dimensions: Sequence[Value], dynamic_bytes: Value) -> Launch:
    if [str(value.type) for value in dimensions] != 2 * _DIMENSIONS:
        return Launch()
    group = _sizes(*dimensions[2:])
    return Launch(group, _sizes(*dimensions[:2]), _bits(dynamic_bytes), origin="program" if group else None)


def _sizes(x_and_y: Value, z: Value) -> Sizes | None:
    both, depth = _bits(x_and_y), _bits(z)
    if both is None or depth is None:
        return None
    sizes = both & 0xFFFFFFFF, both >> 32, depth
    return sizes if all(sizes) else None


def _bits(value: Value) -> int | None:
    if value.type.kind == "pointer":
        return 0 if value.is_null else None
    return None if value.integer is None else value.integer % (1 << value.type.bits)


def _with_arguments(launch: Launch, flow: ControlFlow, call: Instruction) -> Launch:
    guards, constants, limits, doubted = Guards(flow, call.block), [], [], set()
    for position, value in enumerate(call.operands):
        if (bits := _bits(value)) is not None:
            constants.append((Argument(position), bits))
        elif value.type.kind == "integer":
            found = guards.range_of(value)
            # No made-up value is 0, so the common guard `n > 0` says nothing new.
            if found.least > 1 or found.most < (1 << value.type.bits - 1) - 1:
                limits.append((Argument(position), found.least, found.most))
            if found.has_gaps:
                doubted.add(Argument(position))
    return replace(launch, arguments=tuple(constants), limits=tuple(limits), doubted=frozenset(doubted))
