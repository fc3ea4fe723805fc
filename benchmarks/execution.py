"""Runs real kernels as machine code in the emulator, with llc alone and after ldslower.

usage: python -m benchmarks.execution DIR... [--only GLOB] [--state-launches] [-- LDSLOWER_OPTION...]

A launch is right if the lowered code, in each order of the waves, leaves the same bytes as the original and has no more
races, and if those bytes agree with the reference, where there is one. The exit status is 1 unless all are right.
"""

import argparse
import subprocess
import sys
from collections import Counter

from benchmarks.launches import launches_of
from benchmarks.modules import change, chosen_modules, parser_of_folders
from tests.emulator import ORDERS, PROCESSORS, BuildError, Fault, compile_modules, processor_of

COLUMNS = "| Module | Launch | Result | Code | LDS | Scratch | LDS cycles | Ideal |\n|---|---|---|---|--:|--:|--:|--:|"
RIGHT = {True: "right", None: "same as before"}


def lowered(path, options):
    command = [sys.executable, "-m", "ldslower", path, "-o", "-", "--verify", "none", *options]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout


def launch_options(launches, code):
    options = []
    for launch in launches:
        kernel = launch.kernel_in(code)
        options += ["--launch", f"{kernel}={'x'.join(map(str, launch.group))}"]
        options += ["--dynamic-lds", f"{kernel}={launch.dynamic_lds}"]
    return options


def verdict_on(launch, original, runs):
    if any(run.contents != original.contents for run in runs):
        return "WRONG: other results than with llc alone"
    if any(run.races for run in runs) and not original.races:
        return "WRONG: a new race"
    return RIGHT.get(launch.is_right(original), "WRONG: not the reference, even with llc alone")


def in_all_orders(launch, code):
    return [launch.run(code, order=order, seed=seed) for seed, order in enumerate(ORDERS, 1)]


def cells_for(launch, before, after):
    """The verdict comes first. The original runs in the other orders only to say whose fault a failure is."""
    try:
        original = launch.run(before)
        cells = compared(launch, original, after)
        is_failure = cells[0] not in RIGHT.values()
        if is_failure and any(run.contents != original.contents for run in in_all_orders(launch, before)):
            return ["FAILS with llc alone: the results depend on the order of the waves, or on garbage"]
    except Fault as fault:
        return [f"FAILS with llc alone: {fault}"]
    return cells


def compared(launch, original, after):
    try:
        runs = in_all_orders(launch, after)
    except Fault as fault:
        return [f"FAILS: {fault}"]
    figures = ("lds_size", "scratch_size", "bank_cycles", "ideal_bank_cycles")
    changes = [change(getattr(original, figure), getattr(runs[0], figure)) for figure in figures]
    is_same = original.executed == runs[0].executed
    return [verdict_on(launch, original, runs), "same" if is_same else "changed", *changes]


def run_module(path, given):
    """Prints a row for each launch, and yields its verdict."""
    text, launches = path.read_text(), launches_of(path.stem)
    processor = processor_of([text])
    if processor not in PROCESSORS:
        return
    try:
        before = compile_modules([text], processor)
    except BuildError as error:
        print(f"{path.stem} is left out, because {str(error).splitlines()[0]}", file=sys.stderr)
        return
    stated = launch_options(launches, before) if given.state_launches else []
    after = compile_modules([lowered(path, ["--mcpu", processor, *stated, *given.options])], processor)
    for launch in launches:
        cells = cells_for(launch, before, after)
        print(f"| {path.stem} | {launch.name} | {' | '.join(cells)} |", flush=True)
        yield cells[0].partition(":")[0]


def parse(arguments):
    parser = parser_of_folders(__doc__)
    parser.add_argument("--state-launches", action="store_true", help="tells ldslower how each kernel is launched")
    end = arguments.index("--") if "--" in arguments else len(arguments)
    return parser.parse_args(arguments[:end], argparse.Namespace(options=arguments[end + 1 :]))


def main(arguments):
    given = parse(arguments)
    paths = [path for path in chosen_modules(given) if launches_of(path.stem)]
    print(COLUMNS)
    verdicts = Counter(verdict for path in paths for verdict in run_module(path, given))
    if not verdicts:
        raise SystemExit("no module in these folders has a launch")
    print("\n" + ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))
    return int(bool(verdicts.keys() - RIGHT.values()))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
