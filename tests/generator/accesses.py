"""Loads and stores of mixed types, in place or in a callee that gets the pointer."""

from typing import NamedTuple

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


def suffix(builder, element):
    if builder.chance(50) or element in WIDE:
        return f"align {element.alignment}"
    node = f'!<<!"{element.kind}", !<<!"types">>, i64 0>>'
    return f"align {element.alignment}, !tbaa !<<{node}, {node}, i64 0>>"


def volatile(builder):
    if builder.features.volatile and builder.chance(8):
        builder.memory = None
        return "volatile "
    return ""


def store(builder, element, kind, pointer):
    value = builder.salted()
    if element in WIDE:
        value = builder.value(f"insertelement {element.kind} zeroinitializer, i32 {value}, i32 {last_lane(element)}")
    elif element != I32:
        cast = {I64: "sext", FLOAT: "uitofp"}.get(element, "trunc")
        value = builder.value(f"{cast} i32 {value} to {element.kind}")
    builder.emit(f"store {volatile(builder)}{element.kind} {value}, {kind} {pointer}, {suffix(builder, element)}")


def load(builder, element, kind, pointer):
    value = builder.value(f"load {volatile(builder)}{element.kind}, {kind} {pointer}, {suffix(builder, element)}")
    if element in WIDE:
        value = builder.value(f"extractelement {element.kind} {value}, i32 {last_lane(element)}")
    elif element != I32:
        cast = {I64: "trunc", FLOAT: "bitcast"}.get(element, "zext")
        value = builder.value(f"{cast} {element.kind} {value} to i32")
    builder.mix(value)


def last_lane(element):
    return int(element.kind[1]) - 1


def access(builder, operation, element, kind, pointer, barrier_first=False):
    """Does `operation`, which is `load` or `store`, by one of the routes that a pointer can take."""
    kind, pointer = builder.disguise(kind, pointer)
    outlined = builder.features.calls and builder.chance(12)
    place = Builder(builder.world, builder.world.fresh(f"@{operation.__name__}")) if outlined else builder
    if outlined:
        place.memory = "argmem: readwrite"
    if barrier_first:
        place.emit_barrier()
    operation(place, element, kind, "%pointer" if outlined else pointer)
    if outlined:
        place.finish(f", {kind} %pointer")
        builder.call(place.name, [place], f", {kind} {pointer}")
