"""The kernels that a host module defines, and how their stubs pass on arguments."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ldslower.ir.body import Body
from ldslower.ir.entities import LOCAL_LINKAGES
from ldslower.ir.lexer import name_for, unquote
from ldslower.ir.module import Module
from ldslower.ir.operations import operation_of
from ldslower.ir.values import Value

REGISTER = "__hipRegisterFunction"


@dataclass(frozen=True)
class Stub:
    """One kernel as the host knows it."""

    name: str
    handle: str
    kernel: str
    """The symbol in the device code."""
    is_local: bool
    """Is it out of other files' reach?"""
    is_implicit: bool
    """Is it a template's instance that the file has only because it uses it?"""
    positions: Mapping[int, int]
    """For each scalar parameter of the stub, the kernel's. They differ after a struct, which the host may split up."""


def is_stub(symbol: str) -> bool:
    return "__device_stub__" in symbol


def stubs_in(module: Module) -> Iterator[Stub]:
    """The module must not be optimised yet, since the layout of a stub's body is relied on."""
    for function in module.functions.values():
        if function.is_definition and REGISTER in function.called_names:
            calls = (call for call, callee in Body(function).calls.items() if callee == REGISTER)
            yield from filter(None, (_registered(module, *call.operands[1:3]) for call in calls))


def _registered(module: Module, handle: Value, name: Value) -> Stub | None:
    variable, string = module.variables.get(handle.name), module.variables.get(name.name)
    if variable is None or string is None or not variable.tail.initializer or not string.tail.initializer:
        return None
    stub = module.functions.get(variable.tail.initializer.name)
    if stub is None or not stub.is_definition:
        return None
    kernel = name_for(unquote(string.tail.initializer.name.removeprefix("c")).removesuffix("\0"))
    is_local, is_implicit = stub.linkage in LOCAL_LINKAGES, stub.linkage == "linkonce_odr"
    return Stub(stub.name, handle.name, kernel, is_local, is_implicit, _positions(Body(stub)))


def _positions(body: Body) -> dict[int, int]:
    """A stub stores each parameter in a slot, and then lists the slots' addresses in the kernel's order."""
    parameters = {parameter.name: index for index, parameter in enumerate(body.function.parameters)}
    held, positions = dict[str, int](), dict[int, int]()
    for store in (one for one in body.instructions if one.opcode == "store" and one.parts.understood):
        value, address = store.operands
        source, target = operation_of(body, value), operation_of(body, address)
        # A bool is widened to a byte first.
        value = source.operands[0] if source.opcode == "zext" else value
        if value.kind != "local":
            continue
        if value.name in parameters and target.instruction and target.opcode == "alloca":
            if target.element.kind in ("integer", "pointer"):
                held[address.name] = parameters[value.name]
        elif value.name in held and target.opcode == "getelementptr" and target.element.kind == "pointer":
            position = target.operands[-1].integer
            if position is not None:
                positions[held[value.name]] = position
    return positions
