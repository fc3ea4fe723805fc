"""Runs one work-group of an AMDGPU kernel on the host, through llvmlite's JIT. It shares no code with ldslower.

    program = Program(text)                      # or a list of texts, which are linked
    output, = program.run("kernel", [bytes(256), 7], group=(64, 1, 1), dynamic_lds=0, order="backwards")

An argument is a buffer (bytes), an int or a float; for an LDS pointer it is an offset into dynamic LDS. `run` returns
the final bytes of the buffers, and `run_in_all_orders` raises `Race` unless every order gives the same ones. Pass a
list as `stores=` to collect a `Store(address, width, work_item)` for each write to LDS.

A program counts as lowered when a kernel has "amdgpu-lds-size"; `Program(text, lowered=...)` overrides that. Lowered
code gets what the backend would give it, pitfalls included: see `layout.py`. Whatever a kernel does wrong raises a
subclass of `Fault`. `Program(text, check_claims=True)` also holds accesses of LDS to their alias metadata.

Work-items run one at a time, from barrier to barrier. The lanes of a wave are not in lockstep: they meet only at
cross-lane intrinsics and at `llvm.amdgcn.wave.barrier`. One that keeps polling memory gives the others a turn, and a
direct-to-LDS load lands only when llc would wait for it: see `copies.py`. Global variables keep their values from one
run of a `Program` to the next. The host must be x86-64 Linux; elsewhere a test that makes a `Program` is skipped.
"""

from .faults import (
    Crash,
    FalseClaim,
    Fault,
    Hang,
    Misaligned,
    MissingInput,
    OutOfBounds,
    OutOfFrame,
    Race,
    Trap,
    Unsupported,
)
from .program import Program, Store
from .schedule import ORDERS

__all__ = [
    "ORDERS",
    "Crash",
    "FalseClaim",
    "Fault",
    "Hang",
    "Misaligned",
    "MissingInput",
    "OutOfBounds",
    "OutOfFrame",
    "Program",
    "Race",
    "Store",
    "Trap",
    "Unsupported",
]
