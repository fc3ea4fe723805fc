"""What forbids every slice in a kernel's frame, whichever alloca it would hold."""

import math

from ldslower.amdgpu.target import Machine, Shape, features_of, shape_for
from ldslower.analysis.pointers import Pointers
from ldslower.decisions import Reason, because
from ldslower.formats.allocas import GroupClaim
from ldslower.formats.records import ASSUMES_ATTRIBUTE
from ldslower.ir.entities import Function
from ldslower.ir.types import round_up
from ldslower.promote.absolute import addresses_lds_by_number, tables_of_numbers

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
        self._tables_of_numbers = tables_of_numbers(pointers.module)

    def of(self, function: Function) -> Reason | None:
        if features_of(self._machine, function.attributes).get("tgsplit"):
            return because("in tgsplit mode a work-group has no LDS")
        reads_numbers = any(found.name in self._tables_of_numbers for found in function.references)
        has_our_numbers = ASSUMES_ATTRIBUTE in function.attributes
        if reads_numbers or (not has_our_numbers and addresses_lds_by_number(self._module, self._bodies, function)):
            return because("@{} addresses LDS by number, so any byte may be in use", function.name)
        if not function.is_kernel:
            return None
        shape = shape_for(self._machine, function.attributes, function.required_sizes)
        if shape.sizes and math.prod(shape.sizes) > shape.most_items:
            return because("the required group of @{} is larger than its amdgpu-flat-work-group-size", function.name)
        if _is_short_of_user_registers(function, shape):
            return because(
                "the preloaded arguments of @{} leave no registers for the inputs that a slice needs", function.name
            )
        return None


def _is_short_of_user_registers(kernel: Function, shape: Shape) -> bool:
    """A slice needs inputs in the registers that preloaded arguments use, which may push some arguments out.

    llc loads an ordinary argument from memory instead. It cannot do so for a hidden one, and fails.
    """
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
