"""A compiled program, and the launch of one of its kernels."""

import ctypes
import functools
import math
import signal
import struct
from array import array
from random import Random
from typing import NamedTuple

from llvmlite import binding

from . import faults
from . import runtime as native
from .layout import BackendLayout, SourceLayout
from .reader import plain_name, read
from .schedule import ORDERS, run_group
from .translate import entry_name, translate

FLOAT_FORMATS = {"half": "e", "float": "f", "double": "d"}
GARBAGE = Random(0).randbytes(1 << 18)
REGIONS = {native.OUTSIDE_LDS: "LDS", native.OUTSIDE_SCRATCH: "scratch", native.OUTSIDE_BUFFER: "a buffer"}


class Store(NamedTuple):
    address: int
    width: int
    work_item: int  # x varies fastest


class Program:
    def __init__(self, texts, lowered=None, check_claims=False):
        texts = [texts] if isinstance(texts, str) else list(texts)
        self.lowered = any('"amdgpu-lds-size"' in text for text in texts) if lowered is None else lowered
        self._runtime = native.shared_runtime()
        # A context keeps every type and constant that it has seen, so each program gets its own.
        with binding.create_context() as context:
            module = read(texts, self.lowered, context)
            self._layout = (BackendLayout if self.lowered else SourceLayout)(module.variables)
            text, self._undefined = translate(module, self._layout, self.lowered, check_claims)
            self._engine = self._runtime.load(text, context)
        self._engine.finalize_object()
        self._kernels = {
            name[1:]: (function, self._layout.view(function))
            for name, function in module.functions.items()
            if function.is_kernel and function.body is not None
        }

    def parameters(self, kernel):
        """The type and the name of each."""
        return self._kernels[plain_name(kernel)][0].parameters

    def frame(self, kernel):
        """The bytes of LDS before the dynamic ones."""
        return self._kernels[plain_name(kernel)][1].static_size

    def run(
        self,
        kernel,
        arguments,
        group=(1, 1, 1),
        dynamic_lds=0,
        order="forwards",
        wave=64,
        *,
        group_id=(0, 0, 0),
        seed=0,
        stores=None,
        loop_limit=50_000_000,
    ):
        """Runs one work-group and returns the buffers' bytes. `seed` varies the garbage and the shuffling."""
        runtime = self._runtime
        function, view = self._kernels[plain_name(kernel)]
        group = (*group, 1, 1)[:3]
        if not 0 < math.prod(group) <= native.WORK_ITEMS:
            raise ValueError(f"a work-group cannot have the shape {group}")
        random = Random(f"{order} {seed}")
        prepare_lds(runtime, view, dynamic_lds, random)
        buffers = pass_arguments(runtime, function, arguments, view)
        supply_inputs(runtime, function, group, group_id)
        runtime.entry.value = self._engine.get_function_address(entry_name(function))
        runtime.wave_size.value = wave
        runtime.garbage.value = random.getrandbits(8)
        runtime.fuel.value = loop_limit
        runtime.log.value = 0 if stores is None else runtime.log_address
        runtime.log_length.value = 0
        with runtime.catching_signals():
            run_group(runtime, math.prod(group), wave, order, random)
        if runtime.fault[0]:
            fault, message = self._explain(*runtime.fault)
            raise fault(f"work-item {runtime.current.value} of @{kernel} {message}")
        if stores is not None:
            stores.extend(logged_stores(runtime))
        return [ctypes.string_at(address, size) for address, size in buffers]

    def run_in_all_orders(self, kernel, arguments, group=(1, 1, 1), dynamic_lds=0, **options):
        results = [self.run(kernel, arguments, group, dynamic_lds, order, **options) for order in ORDERS]
        for order, result in zip(ORDERS, results, strict=True):
            if result != results[0]:
                raise faults.Race(f"@{kernel} gives one result {ORDERS[0]} and another {order}")
        return results[0]

    def _explain(self, kind, first, second, third):
        if kind in REGIONS:
            fault = faults.OutOfFrame if kind == native.OUTSIDE_LDS else faults.OutOfBounds
            return fault, f"accesses {second} bytes at {first} in {REGIONS[kind]}, which has {third}"
        if kind == native.MISALIGNED:
            return faults.Misaligned, f"claims align {second} for address {first} in {REGIONS[third]}"
        if kind == native.FALSE_CLAIM:
            return faults.FalseClaim, f"accesses byte {first} of LDS, as did an access that it claims not to alias"
        if kind == native.MISSING_INPUT:
            name, attribute = list(native.INPUTS.items())[first]
            without_id = " or without a kernel id" if name == "lds.kernel.id" else ""
            return faults.MissingInput, f'reads llvm.amdgcn.{name} under "{attribute}"{without_id}'
        if kind == native.UNDEFINED:
            return faults.Unsupported, f"needs {self._undefined[first]}, which the harness does not have"
        if kind == native.ENDLESS:
            return faults.Hang, "is still looping at the limit"
        if kind == native.SIGNAL:
            return faults.Crash, f"dies of {signal.Signals(first).name}"
        return faults.Trap, "traps"


def prepare_lds(runtime, view, dynamic_lds, random):
    size = runtime.lds_size.value = view.static_size + dynamic_lds
    if size > native.LDS_BYTES:
        raise faults.OutOfFrame(f"{size} bytes of LDS are more than any processor has")
    ctypes.memset(runtime.claims.value, 0, native.CLAIM_BYTES * size)
    chunk = len(GARBAGE) // 2
    for offset in range(0, size, chunk):
        start, length = random.randrange(chunk), min(chunk, size - offset)
        ctypes.memmove(runtime.lds.value + offset, GARBAGE[start : start + length], length)
    for address, length in view.zeroed:
        ctypes.memset(runtime.lds.value + address, 0, length)


def place_buffer(runtime, index, data):
    if len(data) > native.BUFFER_BYTES:
        raise ValueError(f"a buffer may have at most {native.BUFFER_BYTES} bytes")
    address = runtime.buffers.value + index * native.BUFFER_BYTES
    ctypes.memmove(address, data, len(data))
    runtime.buffer_sizes[index] = len(data)
    return address


def pass_arguments(runtime, function, arguments, view):
    """Returns the address and size of each buffer."""
    buffers, slots = [], []
    for (kind, _), argument in zip(function.parameters, arguments, strict=True):
        if kind in FLOAT_FORMATS:
            argument = int.from_bytes(struct.pack(FLOAT_FORMATS[kind], argument), "little")
        elif kind == "ptr addrspace(3)":
            argument += view.static_size
        elif not isinstance(argument, int):
            data = bytes(argument)
            # The first two buffers hold the dispatch packet and the implicit arguments.
            argument = place_buffer(runtime, len(buffers) + 2, data)
            buffers.append((argument, len(data)))
        slots.append(argument.to_bytes(native.ARGUMENT_STRIDE, "little", signed=True))
    runtime.arguments.raw = b"".join(slots)
    return buffers


@functools.lru_cache(maxsize=256)
def work_item_ids(group):
    width, height, depth = group
    ids = (value for z in range(depth) for y in range(height) for x in range(width) for value in (x, y, z))
    return array("I", ids).tobytes()


def supply_inputs(runtime, function, group, group_id):
    ids = work_item_ids(group)
    ctypes.memmove(runtime.work_item_ids, ids, len(ids))
    counts = [index + 1 for index in group_id]
    grid = [count * size for count, size in zip(counts, group, strict=True)]
    packet = struct.pack("<2H3H2x3I2I32x", 0, 3, *group, *grid, 0, runtime.lds_size.value)
    implicit = struct.pack("<3I3H3H40xH190x", *counts, *group, 0, 0, 0, 3)
    pointers = [place_buffer(runtime, 0, packet), place_buffer(runtime, 1, implicit)]
    runtime.inputs[3:9] = [*group_id, function.kernel_id or 0, *pointers]
    runtime.forbidden.value = sum(
        1 << which
        for which, (name, attribute) in enumerate(native.INPUTS.items())
        if f'"{attribute}"' in function.attributes or (name == "lds.kernel.id" and function.kernel_id is None)
    )


def logged_stores(runtime):
    if runtime.log_length.value > native.LOG_ENTRIES:
        raise ValueError(f"the log holds at most {native.LOG_ENTRIES} stores")
    entries = ctypes.string_at(runtime.log_address, 12 * runtime.log_length.value)
    return map(Store._make, struct.iter_unpack("3I", entries))
