"""Direct-to-LDS loads. A wave passes the address of its first lane's element, and each lane fills its own."""

from .builder import Builder
from .symbols import Symbol

GLOBAL, LDS, BUFFER = "ptr addrspace(1)", "ptr addrspace(3)", "ptr addrspace(8)"
PROCESSORS = ("gfx900", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1030")
SOURCE, SOURCE_WORDS = "@source", 16


def buffer_at(builder, pointer, size):
    arguments = f"{GLOBAL} {pointer}", "i16 0", f"i64 {size}", "i32 131072"
    return f"{BUFFER} {builder.intrinsic(BUFFER, '@llvm.amdgcn.make.buffer.rsrc.p8.p1', *arguments)}"


def first_lane(builder):
    return builder.value(f"and i32 %id, {-builder.world.wave}")


def fetch(builder, element, base):
    """Fills the elements from `base`, in place or in a callee that gets the pointer."""
    builder.memory = None
    if not (builder.features.calls and builder.chance(25)):
        start_copy(builder, element, base)
        return
    callee = Builder(builder.world, builder.world.fresh("@fetch"))
    callee.memory = None
    start_copy(callee, element, "%base")
    callee.finish(f", {LDS} %base")
    builder.call(callee.name, [callee], f", {LDS} {base}")


def start_copy(builder, element, base):
    kind = f"[{SOURCE_WORDS} x i32]"
    words = ", ".join(f"i32 {0x01030507 * (word + 1)}" for word in range(SOURCE_WORDS))
    declaration = f"{SOURCE} = external hidden addrspace(1) constant {kind}, align 16"
    definition = f"{SOURCE} = LINKAGE addrspace(1) constant {kind} [{words}] COMDAT, align 16"
    builder.world.add(Symbol(SOURCE, declaration, definition))
    word = builder.value(f"urem i32 {builder.salted()}, {SOURCE_WORDS - 3}")
    offset = builder.value(f"shl i32 {word}, 2")
    # A lane that loads less than a word still writes a whole one.
    size = element.size if element.size > 4 else builder.random.choice([4, 4, 4, 2, 1])
    name = builder.random.choice(["global.load.lds", "load.to.lds.p1", "raw.ptr.buffer.load.lds"])
    if "buffer" in name:
        source, offsets = buffer_at(builder, SOURCE, 4 * SOURCE_WORDS), [f"i32 {offset}", "i32 0"]
    else:
        source, offsets = f"{GLOBAL} {builder.value(f'getelementptr i8, {GLOBAL} {SOURCE}, i32 {offset}')}", []
    arguments = source, f"{LDS} {base}", f"i32 {size}", *offsets, "i32 0", "i32 0"
    builder.intrinsic("void", f"@llvm.amdgcn.{name}", *arguments)
