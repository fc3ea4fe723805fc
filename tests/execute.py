"""The `execute` command of the fixtures: runs a kernel on the CPU in every order, and compares its first buffer.

    execute MODULE... [--kernel k] [--group 8x8] [--dynamic 512] [--numbers 3 0] --expect '100 + t'

The first pointer argument is a buffer of zeros, and each further one holds 0, 1, 2 and so on, as 32-bit integers. The
other arguments take the `--numbers` in turn, and then 3. `--expect` is a Python expression for element `t` of the first
buffer, for each `t` below `--count`, which is the size of the group unless it is given.
"""

import argparse
import math
from array import array
from pathlib import Path

from tests.harness import Program

ELEMENTS = 4096


def arguments_for(parameters, numbers):
    numbers, arguments = iter(numbers), []
    for kind, _ in parameters:
        if kind not in ("ptr", "ptr addrspace(1)", "ptr addrspace(4)"):
            arguments.append(next(numbers, 3))
        elif any(isinstance(argument, bytes) for argument in arguments):
            arguments.append(array("i", range(ELEMENTS)).tobytes())
        else:
            arguments.append(bytes(4 * ELEMENTS))
    return arguments


def main():
    parser = argparse.ArgumentParser(prog="execute")
    parser.add_argument("modules", nargs="+", type=Path)
    parser.add_argument("--kernel", default="k")
    parser.add_argument("--group", default="64")
    parser.add_argument("--dynamic", type=int, default=0)
    parser.add_argument("--numbers", type=int, nargs="*", default=[])
    parser.add_argument("--count", type=int)
    parser.add_argument("--expect", required=True)
    given = parser.parse_args()
    program, group = Program([path.read_text() for path in given.modules]), tuple(map(int, given.group.split("x")))
    arguments = arguments_for(program.parameters(given.kernel), given.numbers)
    count = given.count or math.prod(group)
    found = list(array("i", program.run_in_all_orders(given.kernel, arguments, group, given.dynamic)[0]))[:count]
    expected = [eval(given.expect, {"t": t}) for t in range(count)]
    if found != expected:
        raise SystemExit(f"@{given.kernel} gives {found}, not {expected}")


if __name__ == "__main__":
    main()
