"""Does what the runtime and the dispatcher do: passes the arguments, and gives each wave its first registers."""

import itertools
import math
import struct
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from .bits import LANES, LOW_32, mask_of
from .image import Kernel
from .memory import BASE, GlobalMemory, Lds
from .schedule import run_group
from .state import Group, Wave

SWIZZLED_SCRATCH = (0, 1 << 31, LOW_32, 1 << 23)
"""The buffer resource through which gfx90a reaches scratch."""

_OVERREAD = 64
"""llc may widen a scalar load beyond the end of the arguments or of a constant."""


@dataclass(frozen=True)
class Launch:
    kernel: Kernel
    arguments: list
    group: tuple
    grid: tuple  # in work-groups
    dynamic_lds: int
    order: str = "forwards"
    seed: int = 0
    only: list | None = None  # the ids of the work-groups to run, if not all
    variables: dict = field(default_factory=dict)  # for global variables that the host sets: functions that give bytes
    fuel: int = 20_000_000  # the instructions that one work-group may run

    @property
    def dynamic_start(self):
        """The runtime aligns LDS that it passes through arguments. Other dynamic LDS starts at the frame's end."""
        alignment = max((parameter.pointee_align for parameter in self.kernel.parameters), default=1)
        return self.kernel.lds_size + -self.kernel.lds_size % alignment

    @property
    def lds_size(self):
        return self.dynamic_start + self.dynamic_lds


@dataclass(frozen=True)
class Run:
    """What one launch left behind. The counts are sums over its work-groups."""

    buffers: list
    lds_size: int  # the kernel's static LDS
    scratch_size: int
    counts: Counter  # "instructions", "barriers", "LDS accesses", "direct loads", "flat to lds" and others
    notes: Counter  # by (what happened, offset of the instruction)
    executed: list  # the sorted text of the instructions that ran, which tells whether two runs had the same code

    @property
    def contents(self):
        return [bytes(buffer) if isinstance(buffer, bytes) else buffer.tobytes() for buffer in self.buffers]

    @property
    def bank_cycles(self):
        return self.counts["bank cycles"]

    @property
    def ideal_bank_cycles(self):
        return self.counts["ideal bank cycles"]

    @property
    def races(self):
        return sorted(note for note in self.notes if note[0].startswith("race"))


def run_launch(launch, image, decoder):
    kernel = launch.kernel
    if math.prod(launch.group) > kernel.largest_group or kernel.required_group not in (None, launch.group):
        raise ValueError(f"the kernel does not allow a work-group of {launch.group}")
    memory = GlobalMemory()
    memory.put(image.data + bytes(_OVERREAD))
    for name, contents_of in launch.variables.items():
        contents = np.frombuffer(contents_of(memory), np.uint8)
        memory.access(np.array([BASE + image.symbols[name]]), len(contents), contents)
    segment, buffers = _argument_segment(launch, memory)
    user_registers = _user_registers(launch, memory, memory.put(segment + bytes(_OVERREAD)))
    random, counts, notes, visited = np.random.default_rng(launch.seed), Counter(), Counter(), set()
    every_group = (ids[::-1] for ids in itertools.product(*map(range, launch.grid[::-1])))
    for ids in launch.only or every_group:
        group = Group(memory, Lds(random.integers(0, 256, launch.lds_size, np.uint8)), counts, notes, visited)
        waves = [Wave(group, number, kernel, random) for number in range(-(-math.prod(launch.group) // 64))]
        for wave in waves:
            _set_scalar_inputs(wave, kernel, user_registers, ids, image.processor)
            _set_work_item_ids(wave, launch)
        with np.errstate(all="ignore"):
            run_group(waves, decoder, launch.order, random, launch.fuel)
    results = [_read_back(memory, address, given) for address, given in buffers]
    executed = sorted(_without_distance(image.listing[address][0]) for address in visited)
    return Run(results, kernel.lds_size, kernel.scratch_size, counts, notes, executed)


def _without_distance(text):
    """The distance to another symbol, which is added to the program counter, depends on the rest of the module."""
    return text.rpartition(",")[0] if text.startswith(("s_add_u32", "s_addc_u32")) else text


def _read_back(memory, address, given):
    if isinstance(given, bytes):
        return memory.get(address, len(given))
    return np.frombuffer(memory.get(address, given.nbytes), given.dtype).reshape(given.shape)


def _argument_segment(launch, memory):
    """Returns its bytes, and the address and the first contents of each buffer."""
    hidden = {"hidden_grid_dims": 3, "hidden_dynamic_lds_size": launch.dynamic_lds}
    for axis, groups, items in zip("xyz", launch.grid, launch.group, strict=True):
        hidden |= {f"hidden_block_count_{axis}": groups, f"hidden_group_size_{axis}": items}
    parameters = launch.kernel.parameters
    explicit = [parameter for parameter in parameters if not parameter.is_hidden]
    if len(explicit) != len(launch.arguments):
        raise ValueError(f"the kernel takes {len(explicit)} arguments, not {len(launch.arguments)}")
    segment, buffers, given = bytearray(launch.kernel.argument_bytes), [], iter(launch.arguments)
    for parameter in parameters:
        kind, offset, size = parameter.kind, parameter.offset, parameter.size
        value = hidden.get(kind, 0) if parameter.is_hidden else next(given)
        if callable(value):
            value = value(memory)
        elif kind == "dynamic_shared_pointer":
            value += launch.dynamic_start
        elif isinstance(value, np.ndarray) or (isinstance(value, bytes) and kind != "by_value"):
            address = memory.put(value)
            buffers.append((address, value))
            value = address
        memoryview(segment)[offset : offset + size] = _encoded(value, size)
    return bytes(segment), buffers


def _encoded(value, size):
    if isinstance(value, bytes):
        return value.ljust(size, b"\0")
    if isinstance(value, float):
        return np.array(value, f"<f{size}").tobytes()
    return (int(value) % 256**size).to_bytes(size, "little")


def _user_registers(launch, memory, arguments):
    kernel = launch.kernel
    items = [groups * size for groups, size in zip(launch.grid, launch.group, strict=True)]
    sizes = kernel.scratch_size, launch.lds_size
    packet = memory.put(struct.pack("<2H3H2x3I2I8xQ16x", 0, 3, *launch.group, *items, *sizes, arguments))
    queue, dispatch_id, flat_scratch = memory.put(bytes(256)), 0, 0
    pairs = [(value & LOW_32, value >> 32) for value in (packet, queue, arguments, dispatch_id, flat_scratch)]
    inputs = [SWIZZLED_SCRATCH, *pairs, (kernel.scratch_size,)]
    return [word for bit, words in enumerate(inputs) if kernel.properties >> bit & 1 for word in words]


def _set_scalar_inputs(wave, kernel, user_registers, group_ids, processor):
    """Preloaded arguments are left out. The kernel's entry then loads them, as it does under older firmware."""
    wave.scalars[: len(user_registers)] = user_registers
    system = [group_ids[axis] for axis in range(3) if kernel.resources >> 7 + axis & 1]
    if kernel.resources >> 10 & 1:
        system.append(0)  # The work-group's information.
    if kernel.resources & 1 and processor == "gfx90a":
        system.append(0)  # The wave's offset in scratch. Each wave has its own array.
    first = kernel.resources >> 1 & 31
    wave.scalars[first : first + len(system)] = system


def _set_work_item_ids(wave, launch):
    """The ids that the kernel asks for are packed into v0, with ten bits each."""
    items, (width, height, _) = 64 * wave.number + LANES, launch.group
    ids = [items % width, items // width % height, items // (width * height)]
    wanted = 1 + (launch.kernel.resources >> 11 & 3)
    wave.vectors[0] = sum(values << 10 * axis for axis, values in enumerate(ids[:wanted]))
    wave.set_exec(mask_of(items < math.prod(launch.group)))
