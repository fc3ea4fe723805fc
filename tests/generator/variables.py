"""Declares LDS variables, and finds a work-item's element in one."""

from dataclasses import dataclass

from .accesses import ELEMENTS, I32, Element
from .features import chance
from .symbols import Symbol

LDS = "ptr addrspace(3)"
MARKER = "@ldslower.dynamic_shared_memory"


@dataclass(frozen=True)
class Array:
    """Work-item i owns the elements from `first + i * stride`. With no stride there is one, which item 0 writes."""

    name: str
    element: Element
    stride: int
    first: int
    size: int  # of the variable; 0 for dynamic LDS
    synonyms: tuple = ()


def declare_static(world):
    random, features = world.random, world.features
    name, element = world.fresh("@lds"), random.choice(ELEMENTS)
    stride = random.choice([1, 1, 1, 2, 3, 0])
    padding = random.choice([0, 0, 1, 3])
    if features.large_variables and stride and chance(random, 30):
        stride = max(stride, random.randrange(1, 17) * 1024 // (world.capacity * element.size))
    if (stride * world.capacity + padding) * element.size > world.room:
        element, stride = I32, int(world.room > 0)
    length = max(stride * world.capacity, 1) + padding
    size, kind = length * element.size, f"[{length} x {element.kind}]"
    if length == 1:
        kind = element.kind
    elif chance(random, 15):
        size, kind = size + element.alignment, f"{{ {kind}, i8 }}"
    alignment = element.alignment * random.choice([1, 1, 1, 2, 4])
    world.room -= size + alignment
    pin = ""
    if features.pins and size < 1024 and world.pinned < 3072 and chance(random, 30):
        address = -(-(world.pinned + random.choice([0, 4, 100, 600])) // alignment) * alignment
        world.pinned = address + size
        pin = f", !absolute_symbol !<<i32 {address}, i32 {address + 1}>>"
    initializer = random.choice(["poison", "undef"])
    declaration = f"{name} = external hidden addrspace(3) global {kind}, align {alignment}"
    definition = f"{name} = LINKAGE addrspace(3) global {kind} {initializer} COMDAT, align {alignment}{pin}"
    world.add(Symbol(name, declaration, definition))
    synonyms = ()
    if features.aliases and chance(random, 10):
        alias = name + ".alias"
        definition = f"{alias} = LINKAGE alias {kind}, {LDS} {name}"
        world.add(Symbol(alias, declaration.replace(name, alias), definition, aliasee=name, may_be_copied=False))
        synonyms = (alias,)
    # An overlap at either end of the variable should be able to show.
    first = random.choice([0, padding + max(stride - 2, 0)])
    return Array(name, element, stride, first, size, synonyms)


def declare_dynamic(world):
    """Arrays that interleave in the same bytes, each under a name of its own."""
    random = world.random
    names = [world.fresh("@dynamic") for _ in range(random.randint(1, 2))]
    for name in names:
        kind, alignment = random.choice(["i8", "i32"]), random.choice([4, 8, 16, 64])
        world.add(Symbol(name, f"{name} = external addrspace(3) global [0 x {kind}], align {alignment}"))
    if world.features.markers and chance(random, 40):
        names.append(MARKER)
    world.dynamic_bytes = 4 * len(names) * world.capacity
    return [Array(name, I32, len(names), first, 0, tuple(names)) for first, name in enumerate(names)]


def element_pointer(builder, array, owner, extra=None):
    """A pointer to the first element of the work-item `owner`, or to the one `extra` after it."""
    builder.memory = None
    # LLVM takes two names of dynamic LDS for different memory, so only a barrier may lie between their uses.
    names = [array.name, *array.synonyms] if array.size or owner != "%id" else [array.name]
    base, kind = builder.random.choice(names), array.element.kind
    if base == MARKER:
        base = builder.intrinsic(LDS, MARKER, f"i32 {builder.random.choice([4, 16])}")
    if array.first and base.startswith("@"):
        base = f"getelementptr inbounds ({kind}, {LDS} {base}, i32 {array.first})"
    elif array.first:
        base = builder.value(f"getelementptr inbounds {kind}, {LDS} {base}, i32 {array.first}")
    if not array.stride:
        return base
    if array.stride == 1:
        return builder.value(f"getelementptr inbounds {kind}, {LDS} {base}, i32 {owner}")
    row = f"[{array.stride} x {kind}]"
    return builder.value(f"getelementptr inbounds {row}, {LDS} {base}, i32 {owner}, i32 {extra or 0}")
