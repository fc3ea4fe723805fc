"""The `emulate` command of the fixtures: runs kernels as machine code in every wave order, and judges their buffers.

    emulate MODULE... [--before ORIGINAL...] [--expect '100 + t'] [--kernel k...] [--group 8x8] [--grid 2]
                      [--dynamic 512] [--numbers 3 0] [--mcpu gfx90a] [--llc llc-19] [--racy] [--cycles 0.35]

Each module goes through llc alone, and the objects are linked. A code object that is linked already runs as it is.
`--before` names the program before lowering, whose buffers must end up the same. The arguments and `--expect` are those
of `execute`. A race between waves is a failure even if it changes no result, unless `--racy` says that it is meant.
`--cycles` is the most that the LDS cycles may be, over those before.
"""

import argparse
import math
import struct
from pathlib import Path

import numpy as np

from tests.emulator import PROCESSORS, CodeObject, Fault, compile_modules, processor_of

ELEMENTS = 4096
_RAW_BUFFER = 0x20000
"""The last word of a buffer resource that holds plain 32-bit words."""


def load(paths, processor, llc):
    if paths[0].read_bytes().startswith(b"\x7fELF"):
        return CodeObject(paths[0])
    texts = [path.read_text() for path in paths]
    return compile_modules(texts, processor_of(texts, processor), llc)


def arguments_for(parameters, numbers):
    numbers, arguments, counting = iter(numbers), [], np.arange(ELEMENTS, dtype=np.int32)

    def resource(memory):
        return struct.pack("<Q2I", memory.put(counting), counting.nbytes, _RAW_BUFFER)

    for parameter in parameters:
        if parameter.kind != "global_buffer":
            arguments.append(next(numbers, 3))
        elif parameter.size == 16:
            arguments.append(resource)
        elif any(isinstance(argument, np.ndarray) for argument in arguments):
            arguments.append(counting)
        else:
            arguments.append(np.zeros_like(counting))
    return arguments


def launch(code, kernel, given, stage):
    if kernel not in code.kernels:
        raise SystemExit(f"there is no kernel @{kernel} {stage}")
    arguments = arguments_for(code.parameters(kernel), given.numbers)
    try:
        run = code.run_in_all_orders(kernel, arguments, given.group, given.grid, given.dynamic)
    except Fault as fault:
        raise SystemExit(f"@{kernel} fails {stage}: {type(fault).__name__}: {fault}") from None
    if run.races and not given.racy:
        what, address = run.races[0]
        raise SystemExit(f"@{kernel} fails {stage}: {what} at {address:#x}")
    return run


def judge(kernel, after, before, given):
    run = launch(after, kernel, given, "after lowering")
    count = given.count or math.prod(given.group)
    found = run.buffers[0][:count].tolist()
    if given.expect:
        expected = [eval(given.expect, {"t": t}) for t in range(count)]
        if found != expected:
            raise SystemExit(f"@{kernel} gives {found}, not {expected}")
    if before:
        original = launch(before, kernel, given, "before lowering")
        for index, (ours, theirs) in enumerate(zip(run.buffers, original.buffers, strict=True)):
            for element in np.flatnonzero(ours != theirs)[:1]:
                raise SystemExit(
                    f"@{kernel} leaves {ours[element]}, not {theirs[element]}, at {element} of buffer {index}"
                )
        if given.cycles and run.bank_cycles > given.cycles * original.bank_cycles:
            raise SystemExit(f"@{kernel} takes {run.bank_cycles} LDS cycles, and took {original.bank_cycles} before")


def shape(text):
    return tuple(map(int, text.split("x")))


def main(arguments=None):
    parser = argparse.ArgumentParser(prog="emulate", description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("modules", nargs="+", type=Path)
    parser.add_argument("--before", nargs="+", type=Path)
    parser.add_argument("--expect")
    parser.add_argument("--count", type=int)
    parser.add_argument("--kernel", nargs="+", default=["k"])
    parser.add_argument("--group", type=shape, default="64")
    parser.add_argument("--grid", type=shape, default="1")
    parser.add_argument("--dynamic", type=int, default=0)
    parser.add_argument("--numbers", type=int, nargs="*", default=[])
    parser.add_argument("--mcpu", choices=PROCESSORS, default="gfx942", help="for modules that name no processor")
    parser.add_argument("--llc", default="llc-22")
    parser.add_argument("--racy", action="store_true")
    parser.add_argument("--cycles", type=float)
    given = parser.parse_args(arguments)
    if given.cycles and not given.before:
        parser.error("--cycles needs --before")
    if not (given.before or given.expect):
        parser.error("give --before or --expect, or both")
    after = load(given.modules, given.mcpu, given.llc)
    before = given.before and load(given.before, given.mcpu, given.llc)
    for kernel in given.kernel:
        judge(kernel, after, before, given)


if __name__ == "__main__":
    main()
