"""Runs linked gfx90a and gfx942 machine code, so that tests see what llc makes of a module. It shares no code with
ldslower.

    code = compile_modules([text], "gfx942")     # llc and ld.lld; or CodeObject(path) for a linked file
    run = code.run("kernel", [bytes(256), 7], group=(64,), grid=(1,), dynamic_lds=0, order="backwards")
    output, = run.buffers
    run.bank_cycles, run.ideal_bank_cycles, run.lds_size, run.scratch_size, run.counts, run.notes, run.races

An argument is an int, a float, bytes or a NumPy array. For a pointer, bytes or an array become a buffer, which comes
back in `run.buffers` in the same form; for an LDS pointer, an int is an offset into dynamic LDS. A function gets the
`GlobalMemory` and returns the argument's number or bytes, for structs of pointers. `only=[(x, y, z)]` runs just those
work-groups of the grid. `run_in_all_orders` takes the same arguments, and raises `Race` unless each of `ORDERS` gives
the same buffers. Every launch starts with fresh global variables.

The 64 lanes of a wave are in lockstep. Waves run one at a time, from barrier to barrier, and one that sleeps or runs
long gives the others a turn. Registers, LDS and scratch start as garbage, which `seed` chooses.

What is certainly wrong raises a subclass of `Fault` that names the instruction: an access outside the frame, scratch
or a buffer, a trap, a hang, and any use of a load's destination before an `s_waitcnt` covers it (see `waits.py`). What
may be meant is counted in `run.notes`, by kind and address: LDS races between waves (atomic loads and stores look the
same), reads of unwritten LDS, LDS operations outstanding at a barrier, and waves that meet at different barriers.

It models no time, caches, hazards that need `s_nop`, or rounding modes. An instruction or modifier that it does not
know raises `Unsupported`. `banks.py` says how bank cycles are counted.
"""

from .build import BuildError, compile_modules, processor_of
from .code import CodeObject
from .faults import Fault, Hang, MissingWait, OutOfBounds, Race, Trap, Unsupported
from .image import PROCESSORS
from .launch import Run
from .memory import GlobalMemory
from .schedule import ORDERS

__all__ = [
    "ORDERS",
    "PROCESSORS",
    "BuildError",
    "CodeObject",
    "Fault",
    "GlobalMemory",
    "Hang",
    "MissingWait",
    "OutOfBounds",
    "Race",
    "Run",
    "Trap",
    "Unsupported",
    "compile_modules",
    "processor_of",
]
