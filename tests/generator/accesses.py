"""Loads and stores of mixed types, in place or in a callee that gets the pointer."""

from typing import NamedTuple

from . import claims
from .builder import Builder


class Element(NamedTuple):
    kind: str
    size: int
    alignment: int


I8, I16, I32, I64, FLOAT = (
    Element(kind, size, size) for kind, size in (("i8", 1), ("i16", 2), ("i32", 4), ("i64", 8), ("float", 4))
)
WIDE = [Element("<2 x i32>", 8, 8), Element("<3 x i32>", 16, 16), Element("<4 x i32>", 16, 16)]
ELEMENTS = [I32, I32, I32, I8, I16, I64, FLOAT, *WIDE]


def suffix(builder, element, target):
    return f"align {element.alignment}{claims.type_tag(builder, element, target)}{claims.scopes(builder, target, 30)}"


def volatile(builder):
    if builder.features.volatile and builder.chance(8):
        builder.memory = None
        return "volatile "
    return ""


def store(builder, element, kind, pointer, target):
    value = builder.salted()
    if element.kind.startswith("<"):
        value = builder.value(f"insertelement {element.kind} zeroinitializer, i32 {value}, i32 {last_lane(element)}")
    elif element.kind != "i32":
        cast = {"i64": "sext", "float": "uitofp"}.get(element.kind, "trunc")
        value = builder.value(f"{cast} i32 {value} to {element.kind}")
    ending = suffix(builder, element, target)
    builder.emit(f"store {volatile(builder)}{element.kind} {value}, {kind} {pointer}, {ending}")


def load(builder, element, kind, pointer, target):
    ending = suffix(builder, element, target)
    value = builder.value(f"load {volatile(builder)}{element.kind}, {kind} {pointer}, {ending}")
    if element.kind.startswith("<"):
        value = builder.value(f"extractelement {element.kind} {value}, i32 {last_lane(element)}")
    elif element.kind != "i32":
        cast = {"i64": "trunc", "float": "bitcast"}.get(element.kind, "zext")
        value = builder.value(f"{cast} {element.kind} {value} to i32")
    builder.mix(value)


def last_lane(element):
    return int(element.kind[1]) - 1


def access(builder, operation, element, kind, pointer, target, barrier_first=False):
    """Does `operation`, which is `load` or `store`, by one of the routes that a pointer can take."""
    kind, pointer = builder.disguise(kind, pointer)
    if not (builder.features.calls and builder.chance(15)):
        if barrier_first:
            builder.emit_barrier()
        operation(builder, element, kind, pointer, target)
        return
    callee = Builder(builder.world, builder.world.fresh(f"@{operation.__name__}"))
    callee.memory = "argmem: readwrite"
    if barrier_first:
        callee.emit_barrier()
    # Others write the element while the callee waits at a barrier, so such a call claims nothing.
    whole_call = claims.SILENT if barrier_first else target
    may_claim = builder.features.alias_claims and whole_call != claims.SILENT
    if may_claim and builder.features.allocas and builder.chance(50):
        pass_through_private(callee)
    operation(callee, element, kind, "%pointer", target)
    noalias = " noalias" * (may_claim and builder.chance(40))
    callee.finish(f", {kind}{noalias} %pointer", "alwaysinline" if builder.chance(40) else None)
    builder.call(callee.name, [callee], f", {kind} {pointer}", metadata=claims.scopes(builder, whole_call, 70))


def pass_through_private(callee):
    """Gives the callee an alloca, of which the scopes on its calls say nothing."""
    name = f"ptr addrspace(5) {callee.alloca('{ i32, [3 x i32] }', 4)}"
    cells = [callee.value(f"getelementptr inbounds i32, {name}, i32 {index}") for index in callee.same_index_twice(4)]
    callee.emit(f"store i32 {callee.salted()}, ptr addrspace(5) {cells[0]}, align 4")
    callee.mix(callee.value(f"load i32, ptr addrspace(5) {cells[1]}, align 4"))
