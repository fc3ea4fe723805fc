"""Times compiles with and without `ldslower cc`, and compares their kernels.

usage: python -m benchmarks.compiler [--repeats N] SOURCE... -- COMPILER FLAGS...
"""

import argparse
import compileall
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import ldslower
from tests.builds.running import kernels

PREFIX = [sys.executable, "-m", "ldslower", "cc", "--"]
RESOURCES = "vgpr_count", "sgpr_count", "private_segment_fixed_size"
FRAME = "group_segment_fixed_size"


@dataclass(frozen=True)
class Cost:
    wall: float
    processor: float
    """User and system time, of all children."""


def run_once(command: list[str]) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen(command)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        raise SystemExit(f"failed: {' '.join(command)}")
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime)


def times(ours: list[str], plain: list[str], repeats: int) -> str:
    """The two take turns, so that a busy moment of the machine hits both. Each one's least time counts."""
    runs = [(run_once(ours), run_once(plain)) for _ in range(repeats)]
    cells = []
    for kind in ("processor", "wall"):
        mine, theirs = (min(getattr(cost, kind) for cost in costs) for costs in zip(*runs, strict=True))
        cells += [f"{mine:.2f} / {theirs:.2f}", f"{mine / theirs:.2f}"]
    return " | ".join(cells)


def changes(ours: Path, plain: Path) -> str:
    """Counts the kernels, those with another frame, and those with the same frame but other registers or scratch."""
    mine, theirs = kernels(ours), kernels(plain)
    pairs = [(mine[processor][name], found[name]) for processor, found in theirs.items() for name in found]
    same_frame = [(new, old) for new, old in pairs if new[FRAME] == old[FRAME]]
    disturbed = sum(any(new[key] != old[key] for key in RESOURCES) for new, old in same_frame)
    return f"{len(pairs)} | {len(pairs) - len(same_frame)} | {disturbed}"


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("sources", nargs="+", type=Path)
    split = sys.argv.index("--") if "--" in sys.argv else parser.error("give the compiler after --")
    given, compiler = parser.parse_args(sys.argv[1:split]), sys.argv[split + 1 :]
    # An installed package has its bytecode.
    compileall.compile_dir(Path(ldslower.__file__).parent, quiet=1)
    print("| Source | CPU seconds | Ratio | Wall seconds | Ratio | Kernels | Other frame | Only other registers |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        ours, plain = Path(folder, "ours.o"), Path(folder, "plain.o")
        for source in given.sources:
            command = [*compiler, "-c", str(source), "-o"]
            timed = times([*PREFIX, *command, str(ours)], [*command, str(plain)], given.repeats)
            print(f"| {source.name} | {timed} | {changes(ours, plain)} |", flush=True)
        probe = [compiler[0], "-x", "c++", "-c", os.devnull, "-o", str(plain)]
        print(f"| An empty file for the host | {times([*PREFIX, *probe], probe, 10)} | | | |")


if __name__ == "__main__":
    main()
