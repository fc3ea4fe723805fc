"""The host's side of runtime.ll: compiles it once, owns its memory, and loads programs beside it."""

import ctypes
import functools
import mmap
import platform
import re
import signal
import string
import unittest
from contextlib import contextmanager
from ctypes import c_char, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path

from llvmlite import binding

READY, AT_BARRIER, AT_RENDEZVOUS, DONE = range(4)
OUTSIDE_LDS, OUTSIDE_SCRATCH, OUTSIDE_BUFFER, MISALIGNED, MISSING_INPUT, TRAP, UNDEFINED, ENDLESS, SIGNAL = range(1, 10)
FALSE_CLAIM = 10

WORK_ITEMS = 1024
STACK_BYTES = 1 << 18
LDS_BYTES = 1 << 24
BUFFERS = 32
BUFFER_BYTES = 1 << 24
ARGUMENT_BYTES = 4096
ARGUMENT_STRIDE = 64
LANE_BYTES = 64
LOG_ENTRIES = 1 << 22
CLAIM_BYTES = 4  # for each byte of LDS
POLLS_PER_TURN = 64
COPIES_IN_FLIGHT = 16  # of one work-item
APERTURE = 1 << 62  # of LDS among flat addresses; no host address, so an unchecked access cannot succeed

# Each intrinsic that reads what the hardware supplies, with the attribute that denies it.
INPUTS = {
    **{f"work{unit}.id.{axis}": f"amdgpu-no-work{unit}-id-{axis}" for unit in ("item", "group") for axis in "xyz"},
    "lds.kernel.id": "amdgpu-no-lds-kernel-id",
    "dispatch.ptr": "amdgpu-no-dispatch-ptr",
    "implicitarg.ptr": "amdgpu-no-implicitarg-ptr",
}
SCALARS = {
    **dict.fromkeys(["entry", "lds", "lds_size", "stacks", "buffers", "forbidden", "fuel", "log"], c_uint64),
    **dict.fromkeys(["wave_size", "garbage", "current", "released", "pause_at_signal"], c_uint32),
    **dict.fromkeys(["log_length", "claims"], c_uint64),
}
ARRAYS = {
    "buffer_sizes": c_uint64 * BUFFERS,
    "arguments": c_char * ARGUMENT_BYTES,
    "inputs": c_uint64 * 16,
    "work_item_ids": c_uint32 * (3 * WORK_ITEMS),
    "status": c_char * WORK_ITEMS,
    "signals": c_uint32 * WORK_ITEMS,
    "fault": c_uint64 * 4,
    "requests": c_uint32 * 3 * WORK_ITEMS,
    "lane_values": c_char * LANE_BYTES * WORK_ITEMS,
}
CAUGHT_SIGNALS = ("SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGTRAP")
SA_ONSTACK, SA_NODEFER, MAP_NORESERVE = 0x0800_0000, 0x4000_0000, 0x4000


class SignalAction(ctypes.Structure):
    _fields_ = (("handler", c_void_p), ("mask", c_char * 128), ("flags", c_int), ("restorer", c_void_p))


class SignalStack(ctypes.Structure):
    _fields_ = (("base", c_void_p), ("flags", c_int), ("size", c_size_t))


def target_machine(level=0):
    # Fast instruction selection needs the small code model. Halves need F16C, or a library that may be absent.
    features = "+f16c" if has_half_conversions() else ""
    target = binding.Target.from_triple(binding.get_process_triple())
    return target.create_target_machine(features=features, opt=level, reloc="pic", codemodel="small")


@functools.cache
def has_half_conversions():
    return binding.get_host_cpu_features().get("f16c", False)


class Runtime:
    """Has an attribute for each of SCALARS and ARRAYS, which is that variable of runtime.ll."""

    def __init__(self):
        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        binding.initialize_native_asmparser()
        self.libc = ctypes.CDLL(None)
        self.machine = target_machine()
        self.mappings = []
        source = string.Template(Path(__file__).with_name("runtime.ll").read_text()).substitute(globals())
        self.engine = binding.create_mcjit_compiler(binding.parse_assembly(source), target_machine(2))
        self.engine.finalize_object()
        address_of = self.engine.get_global_value_address
        for name in re.findall(r"^define [^@]*@(harness\.[\w.]+)", source, re.MULTILINE):
            binding.add_symbol(name, address_of(name))
        for name, kind in (SCALARS | ARRAYS).items():
            setattr(self, name, kind.from_address(address_of(name)))
        self.start = ctypes.CFUNCTYPE(None, c_uint32)(address_of("start"))
        self.sweep = ctypes.CFUNCTYPE(None, c_void_p, c_uint32)(address_of("sweep"))
        self.action = SignalAction(handler=address_of("on_signal"), flags=SA_ONSTACK | SA_NODEFER)
        self.signal_stack = SignalStack(base=self.reserve(STACK_BYTES), size=STACK_BYTES)
        self.lds.value = self.reserve(LDS_BYTES)
        self.claims.value = self.reserve(CLAIM_BYTES * LDS_BYTES)
        self.buffers.value = self.reserve(BUFFERS * BUFFER_BYTES)
        self.stacks.value = self.reserve(WORK_ITEMS * STACK_BYTES)
        self.log_address = self.reserve(12 * LOG_ENTRIES)
        for item in range(WORK_ITEMS):
            self.libc.mprotect(c_void_p(self.stacks.value + item * STACK_BYTES), c_size_t(4 * mmap.PAGESIZE), 0)

    def reserve(self, size):
        mapping = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | MAP_NORESERVE)
        self.mappings.append(mapping)
        return ctypes.addressof(c_char.from_buffer(mapping))

    def load(self, text, context):
        """Compiles host IR. The code lives as long as the engine that is returned."""
        with binding.parse_assembly(text, context) as module:
            module.triple = self.machine.triple
            module.data_layout = str(self.machine.target_data)
            module.verify()
            code = self.machine.emit_object(module)
        # An engine would build a code generator of its own, which costs more than compiling a small program.
        engine = binding.create_mcjit_compiler(binding.parse_assembly(""), target_machine())
        engine.add_object_file(binding.ObjectFileRef.from_data(code))
        return engine

    @contextmanager
    def catching_signals(self):
        old_stack = SignalStack()
        old_actions = {getattr(signal, name): SignalAction() for name in CAUGHT_SIGNALS}
        self.libc.sigaltstack(ctypes.byref(self.signal_stack), ctypes.byref(old_stack))
        for number, old in old_actions.items():
            self.libc.sigaction(number, ctypes.byref(self.action), ctypes.byref(old))
        try:
            yield
        finally:
            for number, old in old_actions.items():
                self.libc.sigaction(number, ctypes.byref(old), None)
            self.libc.sigaltstack(ctypes.byref(old_stack), None)


@functools.cache
def shared_runtime():
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        raise unittest.SkipTest("running kernels on the host needs x86-64 Linux")
    return Runtime()
