"""What forbids every slice in a kernel's frame, whichever alloca it would hold."""

import math
from functools import cached_property

from ldslower.amdgpu.intrinsics import intrinsic_named
from ldslower.amdgpu.target import Machine, Shape, features_of, shape_for
from ldslower.analysis.pointers import Pointers
from ldslower.callgraph.reach import Reach
from ldslower.formats.records import ASSUMES_ATTRIBUTE
from ldslower.ir.entities import Function
from ldslower.ir.types import round_up
from ldslower.promote.absolute import addresses_lds_by_number, tables_of_numbers
from ldslower.promote.model import GroupClaim

_USER_REGISTERS = 16
_REGISTER_BYTES = 4
_HIDDEN_ARGUMENT = '"amdgpu-hidden-argument"'


def group_claim(function: Function, machine: Machine) -> GroupClaim:
    shape = shape_for(machine, function.attributes, function.required_sizes)
    return GroupClaim(shape.most_items, shape.sizes)


class Obstacles:
    """Answers for the functions of one module. The planner joins the answers of all that a kernel reaches."""

    def __init__(self, pointers: Pointers, machine: Machine) -> None:
        self._module = pointers.module
        self._bodies = pointers.bodies
        self._machine = machine
        self._callees = [one for one in self._module.functions.values() if one.is_definition and not one.is_kernel]
        self._tables_of_numbers = tables_of_numbers(pointers.module)

    def of(self, function: Function) -> str:
        if features_of(self._machine, function.attributes).get("tgsplit"):
            return "in tgsplit mode a work-group has no LDS"
        reads_numbers = any(found.name in self._tables_of_numbers for found in function.references)
        has_our_numbers = ASSUMES_ATTRIBUTE in function.attributes
        if reads_numbers or (not has_our_numbers and addresses_lds_by_number(self._module, self._bodies, function)):
            return f"@{function.name} addresses LDS by number, so any byte may be in use"
        if not function.is_kernel:
            return ""
        shape = shape_for(self._machine, function.attributes, function.required_sizes)
        if shape.sizes and math.prod(shape.sizes) > shape.most_items:
            return f"the required group of @{function.name} is larger than its amdgpu-flat-work-group-size"
        if _is_short_of_user_registers(function, shape):
            return f"the preloaded arguments of @{function.name} leave no registers for the inputs that a slice needs"
        # Inlining brings a callee's slice index under the claim of any function on the way to it.
        untrue = {claim for claim in self._distinct_claims if not claim.holds_in(shape)}
        if untrue and not untrue.isdisjoint(self._reach.of(found.name for found in function.references)):
            return f"@{function.name} calls a function that states another work-group size"
        return ""

    @cached_property
    def _claims(self) -> dict[str, GroupClaim]:
        """Of the functions that call others. A function's claim about its own slice goes with its allocas."""
        claims = ((function, group_claim(function, self._machine)) for function in self._callees)
        default = GroupClaim()
        return {function.name: claim for function, claim in claims if claim != default and self._has_callees(function)}

    @cached_property
    def _distinct_claims(self) -> set[GroupClaim]:
        return set(self._claims.values())

    @cached_property
    def _reach(self) -> Reach[str | GroupClaim]:
        edges: dict[str | GroupClaim, list[str | GroupClaim]] = {}
        for entities in (self._module.variables.values(), self._callees):
            edges.update((entity.name, [found.name for found in entity.references]) for entity in entities)
        for name, claim in self._claims.items():
            edges[name].append(claim)
        return Reach(edges, self._distinct_claims)

    def _has_callees(self, function: Function) -> bool:
        if any(found.called and not intrinsic_named(found.name) for found in function.references):
            return True
        return function.may_call_indirectly and None in self._bodies[function].calls.values()


def _is_short_of_user_registers(kernel: Function, shape: Shape) -> bool:
    """An argument that loses its register is loaded instead, but a hidden one cannot be, and llc fails."""
    if not any(_HIDDEN_ARGUMENT in parameter.attributes for parameter in kernel.parameters):
        return False
    end = 0
    for parameter in kernel.parameters:
        end = round_up(end, parameter.type.align) + parameter.type.size
    # The dispatch pointer, the pointer to the arguments, the kernel's id, and padding before the hidden arguments.
    inputs = 2 + 2 + 1 + 1
    inputs += sum(2 for name in ("queue-ptr", "dispatch-id") if f"amdgpu-no-{name}" not in kernel.attributes)
    # gfx90a also passes a buffer descriptor and an address for scratch.
    inputs += 6 if shape.processor_name == "gfx90a" else 0
    return inputs + -(-end // _REGISTER_BYTES) > _USER_REGISTERS
