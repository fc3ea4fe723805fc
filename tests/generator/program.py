"""Puts a program together: variables, then functions from the leaves up, then kernels."""

import math
from dataclasses import dataclass

from . import scenes
from .features import Features, chance
from .statements import Function
from .symbols import Symbol, one_module, several_modules
from .variables import declare_dynamic, declare_static

WAVE_SIZES = {"gfx900": 64, "gfx908": 64, "gfx90a": 64, "gfx942": 64, "gfx950": 64}
WAVE_SIZES |= {"gfx1030": 32, "gfx1100": 32, "gfx1200": 32}
GROUPS = [
    *[(2, 1, 1), (7, 1, 1), (32, 1, 1), (64, 1, 1), (96, 1, 1), (128, 1, 1)],
    *[(4, 3, 1), (16, 8, 1), (1, 6, 1), (2, 3, 2), (5, 3, 5), (8, 4, 4), (3, 1, 4)],
]


@dataclass(frozen=True)
class Launch:
    kernel: str
    arguments: tuple  # the buffer, with a word for each work-item and a flag to spin on; and the kernel's %uniform
    group: tuple
    dynamic_lds: int
    wave: int


@dataclass(frozen=True)
class GeneratedProgram:
    text: str
    launches: tuple
    processor: str
    features: Features  # those that this program was allowed
    symbols: tuple

    def split(self, random, count=None):
        """The texts of `count` modules, or of two to four, that link to this program."""
        return several_modules(self.symbols, random, count or random.randint(2, 4))

    def results(self, compiled, **options):
        """Each kernel's output from a harness `Program`. The options are those of its `run`."""
        return {
            launch.kernel: compiled.run(
                launch.kernel, launch.arguments, launch.group, launch.dynamic_lds, wave=launch.wave, **options
            )[0]
            for launch in self.launches
        }

    def __repr__(self):
        return self.text


class World:
    """What the functions of one program have in common."""

    def __init__(self, random, features, capacity, processors):
        self.random, self.features = random, features
        self.capacity = capacity  # the work-items of the largest group
        self.processor = random.choice(processors)
        self.wave = WAVE_SIZES[self.processor]
        self.symbols = {}
        self.serial = 0
        self.room = 52 * 1024  # the rest of 64 KiB is for pins, padding, lone elements and dynamic LDS
        self.pinned = 0  # where the last pinned variable ends
        self.dynamic_bytes = 0

    def fresh(self, stem):
        self.serial += 1
        return f"{stem}{self.serial}"

    def add(self, symbol):
        self.symbols[symbol.name] = symbol

    def some(self, items, percent):
        return [item for item in items if chance(self.random, percent)]


def generate(random, features=None, processors=tuple(WAVE_SIZES)):
    features = (features or Features()).thinned(random)
    groups = [random.choice(GROUPS) for _ in range(random.choice([1, 1, 2, 2, 3, 4]))]
    if features.spins:
        groups[0] = random.choice([group for group in GROUPS if math.prod(group) > 64])
    world = World(random, features, max(map(math.prod, groups)), processors)
    shared = [declare_static(world) for _ in range(random.randint(1, 4))]
    if features.dynamic_lds:
        shared += declare_dynamic(world)
    functions = []
    for _ in range(random.randint(1, 4) if features.calls else 0):
        functions.append(build_function(world, shared, functions))
    kernels = [build_kernel(world, shared, functions, group) for group in groups]
    launches = tuple(
        Launch(name, (bytes(4 * math.prod(group) + 4), random.randrange(8)), group, world.dynamic_bytes, world.wave)
        for name, group in zip(kernels, groups, strict=True)
    )
    symbols = tuple(world.symbols.values())
    return GeneratedProgram(one_module(symbols), launches, world.processor, features, symbols)


def build_function(world, shared, earlier):
    random = world.random
    arrays = [] if chance(random, 15) else [random.choice(shared), *world.some(shared, 20)]
    needs, callees = world.some(arrays, 35), world.some(earlier, 40)
    function = Function(world, world.fresh("@function"), arrays, callees, needs, divergent=chance(random, 35))
    function.depth = 1  # keeps callees short
    if world.features.allocas and chance(random, 40):
        function.private_scope()
    else:
        function.statements(random.randint(1, 2))
    for array in needs:
        function.read(array)
    if world.features.recursion and chance(random, 40):
        function.recurse()
    function.finish()
    return function


def build_kernel(world, shared, functions, group):
    random = world.random
    arrays = [declare_static(world) for _ in range(random.randint(0, 3))] + world.some(shared, 30)
    kernel = Function(world, world.fresh("@kernel"), arrays, world.some(functions, 70))
    number_work_items(kernel, group)
    steps = [lambda kernel: kernel.statements(1)] * random.randint(2, 5) + scenes.choose(kernel, math.prod(group))
    random.shuffle(steps)
    for step in steps:
        step(kernel)
    if chance(random, 60):
        kernel.call_any()
    slot = kernel.value("getelementptr inbounds i32, ptr addrspace(1) %out, i32 %id")
    kernel.emit(f"store i32 {kernel.hash}, ptr addrspace(1) {slot}, align 4")
    kernel.emit("ret void")
    kernel.memory = None
    count, required = math.prod(group), chance(random, 50)
    bounds = f"{count},{count}" if required else f"1,{random.choice([count, count, 128, 256])}"
    attributes = kernel.attributes(f'"amdgpu-flat-work-group-size"="{bounds}"')
    shape = " !reqd_work_group_size !<<i32 {}, i32 {}, i32 {}>>".format(*group) if required else ""
    head = f"amdgpu_kernel void {kernel.name}(ptr addrspace(1) %out, i32 %uniform)"
    definition = f"define LINKAGE {head} {attributes}{shape} {kernel.body()}"
    world.add(Symbol(kernel.name, f"declare {head}", definition, is_kernel=True, may_be_copied=False))
    return kernel.name[1:]


def number_work_items(kernel, group):
    """Defines the values that other functions get as parameters."""
    number, stride = kernel.read_input("workitem.id.x"), group[0]
    for axis, size in zip("yz", group[1:], strict=True):
        if size > 1:
            scaled = kernel.value(f"mul i32 {kernel.read_input(f'workitem.id.{axis}')}, {stride}")
            number, stride = kernel.value(f"add i32 {number}, {scaled}"), stride * size
    kernel.emit(f"%id = add i32 {number}, 0")
    kernel.emit(f"%count = add i32 {stride}, 0")
    kernel.emit("%hash = mul i32 %id, 40503")
