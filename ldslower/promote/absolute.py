"""Finds code that addresses LDS by number, not through a variable.

Some front ends declare no variable, count from address 0, and give the size at launch. A slice would lie on their data.
"""

from functools import lru_cache

from ldslower.amdgpu.intrinsics import FRAME_SIZE, KERNEL_ID, stem_of
from ldslower.formats import records
from ldslower.ir import types
from ldslower.ir.body import Bodies, Body
from ldslower.ir.entities import Function
from ldslower.ir.instructions import Instruction
from ldslower.ir.module import Module
from ldslower.ir.operations import operation_of
from ldslower.ir.parser import BINARY, CASTS, LISTS
from ldslower.ir.search import with_numeric_lds_pointers
from ldslower.ir.values import Value, local

_COMPUTING = BINARY | CASTS | LISTS


def addresses_lds_by_number(module: Module, bodies: Bodies, function: Function) -> bool:
    return any(
        _has_numeric_address(module, bodies[function], instruction)
        for instruction in with_numeric_lds_pointers(bodies, function)
    )


def tables_of_numbers(module: Module) -> set[str]:
    """The globals whose initializers hold a plain number as an LDS address. A null there means "no pointer"."""
    return {
        name
        for name, variable in module.variables.items()
        if variable.may_hold_integer_pointers and variable.tail.initializer
        for value in variable.tail.initializer.walk()
        if value.type.space == types.LDS and not value.is_null and _is_number(value)
    }


def _has_numeric_address(module: Module, body: Body, instruction: Instruction) -> bool:
    if not instruction.parts.understood:
        return True
    if instruction.opcode == "icmp":
        return False
    if instruction.opcode == "inttoptr" and instruction.parts.type.space == types.LDS:
        return not _has_base(body, instruction.operands[0], _held_by(module, body.function))
    held = _held_by(module, body.function)
    inputs = (inner for value in instruction.inputs if value.kind != "metadata" for inner in value.walk())
    numeric = [value for value in inputs if value.type.space == types.LDS and _is_number(value, held)]
    # A constant base whose index comes from a real pointer is based on that pointer. Modules that were lowered to
    # format version 2 compute addresses in this way.
    for value in (local(instruction.name or "", types.UNKNOWN), *instruction.inputs):
        computed = operation_of(body, value)
        if computed.opcode == "getelementptr" and any(_has_base(body, index) for index in computed.operands[1:]):
            numeric = [other for other in numeric if other is not computed.operands[0]]
    if numeric and instruction.opcode in ("phi", "select") and all(value.is_null for value in numeric):
        # When null is merged with a real pointer, it means "no pointer" and not address 0.
        return not _has_base(body, local(instruction.name or "", types.UNKNOWN))
    return bool(numeric)


@lru_cache(maxsize=1)
def _held_by(module: Module, function: Function) -> tuple[range, ...]:
    """The bytes that an earlier run gave to a kernel's variables, or to the variables that a function names."""
    recorded = records.read_records(module, function.attachment(records.FRAME))
    named = filter(None, (module.variables.get(found.name) for found in function.references))
    placed = [(one.address, one.tail.type.size) for one in named if one.is_lds and records.version_of(module)]
    placed += ((one.address, one.size) for one in recorded)
    return tuple(range(address, address + size) for address, size in placed if address is not None)


def _is_number(pointer: Value, held: tuple[range, ...] = ()) -> bool:
    """Is the pointer a plain number? Addresses in `held` do not count, since an earlier lowering wrote those."""
    if pointer.kind != "expression" or pointer.name != "inttoptr":
        return pointer.is_null and not any(0 in one for one in held)
    address = pointer.operands[0].integer
    if address is None:
        return not pointer.globals()
    # On AMDGPU the null pointer of LDS has all bits set.
    return address not in (-1, 0xFFFFFFFF) and not any(address in one for one in held)


def _is_held(pointer: Value, held: tuple[range, ...]) -> bool:
    address = pointer.operands[0].integer
    return pointer.type.space == types.LDS and address is not None and any(address in one for one in held)


def _has_base(body: Body, start: Value, held: tuple[range, ...] = ()) -> bool:
    """Is a value computed from a real LDS pointer, from a table of offsets, or from the frame's end?"""
    seen, pending = set(), [start]
    while pending:
        value = pending.pop()
        if value.kind == "local":
            if value.name in seen:
                continue
            seen.add(value.name)
        operation = operation_of(body, value)
        if operation.opcode == "addrspacecast" and value.kind == "local" and value.type.space == types.LDS:
            # If the flat pointer came from a number, the instruction that converted it is reported by itself.
            return True
        if value.kind == "expression" and value.name == "inttoptr" and _is_held(value, held):
            return True
        if operation.bases or operation.opcode in _COMPUTING:
            pending += operation.bases or operation.operands
        elif operation.opcode == "load" and value.type.space is None:
            if _is_table_cell(body, operation.operands[0]):
                return True
        elif (value.type.space == types.LDS and value.kind != "literal") or stem_of(operation.callee) == FRAME_SIZE:
            return True
    return False


def _is_table_cell(body: Body, address: Value) -> bool:
    """Our tables and LLVM's are indexed by the kernel's id."""
    operation = operation_of(body, address)
    indices = operation.operands[1:] if operation.opcode == "getelementptr" else ()
    return any(stem_of(operation_of(body, index).callee) == KERNEL_ID for index in indices)
