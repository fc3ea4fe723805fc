"""Declares LDS variables, and finds a work-item's element in one."""

from dataclasses import dataclass

from . import copies
from .accesses import ELEMENTS, I32, I64, WIDE, Element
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
    fetched: bool = False  # whether direct-to-LDS loads may write it
    implied_alignment: int = 0  # what LLVM assumes of a variable that states none


def may_fetch(world, percent):
    return world.features.direct_loads and world.processor in copies.PROCESSORS and chance(world.random, percent)


def declare_static(world):
    random, features = world.random, world.features
    name, element = world.fresh("@lds"), random.choice(ELEMENTS)
    stride = random.choice([1, 1, 1, 2, 3, 0])
    padding = random.choice([0, 0, 1, 3])
    if features.large_variables and stride and chance(random, 30):
        stride = max(stride, random.randrange(1, 17) * 1024 // (world.capacity * element.size))
    fetched = may_fetch(world, 35)
    if fetched:
        element, stride = random.choice([I32, WIDE[-1]]) if world.processor == "gfx950" else I32, 1
    if (stride * world.capacity + padding) * element.size > world.room:
        element, stride = I32, int(world.room > 0)
    length = max(stride * world.capacity, 1) + padding
    size, kind = length * element.size, f"[{length} x {element.kind}]"
    if length == 1:
        kind = element.kind
    elif chance(random, 15):
        size, kind = size + element.alignment, f"{{ {kind}, i8 }}"
    alignment = element.alignment * random.choice([1, 1, 1, 2, 4])
    implied = 16 if features.implied_alignment and size > 16 and chance(random, 50) else 0
    stated = "" if implied else f", align {alignment}"
    world.room -= size + max(alignment, implied)
    pin = ""
    if features.pins and stated and size < 1024 and world.pinned < 3072 and chance(random, 30):
        address = -(-(world.pinned + random.choice([0, 4, 100, 600])) // alignment) * alignment
        world.pinned = address + size
        pin = f", !absolute_symbol !<<i32 {address}, i32 {address + 1}>>"
    initializer = random.choice(["poison", "undef"])
    declaration = f"{name} = external hidden addrspace(3) global {kind}{stated}"
    definition = f"{name} = LINKAGE addrspace(3) global {kind} {initializer} COMDAT{stated}{pin}"
    # LLVM assumes the preferred alignment only of a definition that no other can replace.
    world.add(Symbol(name, declaration, definition, may_be_copied=not implied))
    synonyms = ()
    if features.aliases and chance(random, 10):
        alias = name + ".alias"
        definition = f"{alias} = LINKAGE alias {kind}, {LDS} {name}"
        world.add(Symbol(alias, declaration.replace(name, alias), definition, aliasee=name, may_be_copied=False))
        synonyms = (alias,)
    # An overlap at either end of the variable should be able to show.
    first = random.choice([0, padding + max(stride - 2, 0)])
    return Array(name, element, stride, first, size, synonyms, fetched and stride == 1, implied)


def declare_plain(world, element, stride):
    """An array of the given shape, with no pin, alias or padding."""
    name, length = world.fresh("@lds"), max(stride * world.capacity, 1)
    kind, stated = f"[{length} x {element.kind}]", f", align {element.alignment}"
    declaration = f"{name} = external hidden addrspace(3) global {kind}{stated}"
    world.add(Symbol(name, declaration, f"{name} = LINKAGE addrspace(3) global {kind} poison COMDAT{stated}"))
    world.room -= length * element.size + element.alignment
    return Array(name, element, stride, 0, length * element.size)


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
    fetched = len(names) == 1 and may_fetch(world, 50)
    return [Array(name, I32, len(names), first, 0, tuple(names), fetched) for first, name in enumerate(names)]


def declare_dynamic_tail(world):
    """An array of i64 after all the dynamic LDS so far, under a name that is declared with `align 4`."""
    name, first = world.fresh("@narrow"), -(-world.dynamic_bytes // I64.size)
    world.add(Symbol(name, f"{name} = external addrspace(3) global [0 x i32], align 4"))
    world.dynamic_bytes = (first + world.capacity) * I64.size
    world.room -= (world.capacity + 1) * I64.size
    return Array(name, I64, 1, first, 0)


def base_pointer(builder, array, owner):
    builder.memory = None
    # LLVM takes two names of dynamic LDS for different memory, so only a barrier may lie between their uses.
    names = [array.name, *array.synonyms] if array.size or owner != "%id" else [array.name]
    base = builder.random.choice(names)
    return builder.intrinsic(LDS, MARKER, f"i32 {builder.random.choice([4, 16])}") if base == MARKER else base


def element_pointer(builder, array, owner, extra=None, base=None):
    """A pointer to the first element of the work-item `owner`, or to the one `extra` after it."""
    base, kind = base or base_pointer(builder, array, owner), array.element.kind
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
