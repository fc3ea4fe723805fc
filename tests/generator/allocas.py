"""Private arrays: filled when they come to life, then read and written at indices that vary."""

from dataclasses import dataclass

from .accesses import FLOAT, I8, I16, I32, I64, Element, access, load, store
from .claims import SEVERAL

PRIVATE = "ptr addrspace(5)"


@dataclass(frozen=True)
class Private:
    name: str
    kind: str
    path: str  # the indices that lead to the array
    element: Element
    length: int
    size: int
    marked: bool
    target: str  # its name in alias metadata


def create(builder):
    element, length = builder.random.choice([I32, I32, I16, I8, I64, FLOAT]), builder.random.choice([2, 3, 4, 5, 8])
    kind, path, size = f"[{length} x {element.kind}]", "i32 0", length * element.size
    if builder.chance(75):
        kind, path, size = f"{{ {element.kind}, {kind} }}", "i32 0, i32 1", size + element.size
    name = builder.alloca(kind, element.alignment * builder.random.choice([1, 1, 2]))
    private = Private(name, kind, path, element, length, size, builder.chance(60), builder.world.fresh("private"))
    if private.marked:
        builder.intrinsic("void", "@llvm.lifetime.start.p5", f"{PRIVATE} {name}")
    byte = builder.value(f"trunc i32 {builder.hash} to i8")
    builder.intrinsic("void", "@llvm.memset.p5.i32", f"{PRIVATE} {name}", f"i8 {byte}", f"i32 {size}", "i1 false")
    access(builder, store, element, PRIVATE, element_pointer(builder, private), private.target)
    return private


def retire(builder, private):
    access(builder, load, private.element, PRIVATE, element_pointer(builder, private), private.target)
    if private.marked:
        builder.intrinsic("void", "@llvm.lifetime.end.p5", f"{PRIVATE} {private.name}")


def element_pointer(builder, private):
    index = builder.value(f"urem i32 {builder.random.choice(['%id', builder.hash])}, {private.length}")
    return builder.value(
        f"getelementptr inbounds {private.kind}, {PRIVATE} {private.name}, {private.path}, i32 {index}"
    )


def use(builder, live):
    first, second = builder.random.choice(live), builder.random.choice(live)
    if first != second and builder.chance(35):
        operands = f"{PRIVATE} {first.name}", f"{PRIVATE} {second.name}", f"i32 {min(first.size, second.size)}"
        builder.intrinsic("void", "@llvm.memcpy.p5.p5.i32", *operands, "i1 false")
        return
    pointer, target = element_pointer(builder, first), first.target
    if builder.chance(15):
        predicate = builder.random.choice(["eq", "ult"])
        comparison = builder.value(f"icmp {predicate} {PRIVATE} {pointer}, {element_pointer(builder, first)}")
        builder.mix(builder.value(f"zext i1 {comparison} to i32"))
    if builder.features.merged_pointers and first.element == second.element and builder.chance(30):
        pointer, target = builder.merge(PRIVATE, pointer, element_pointer(builder, second)), SEVERAL
    access(builder, builder.random.choice([store, load]), first.element, PRIVATE, pointer, target)
