"""Times compiles with and without `ldslower cc`, and compares their kernels. Then times the two ways to lint.

usage: python -m benchmarks.compiler [--repeats N] SOURCE... -- COMPILER FLAGS...
"""

import argparse
import compileall
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import ldslower
from tests.builds.running import kernels

LDSLOWER = [sys.executable, "-m", "ldslower"]
PREFIX = [*LDSLOWER, "cc", "--"]
RESOURCES = "vgpr_count", "sgpr_count", "private_segment_fixed_size"
FRAME = "group_segment_fixed_size"


@dataclass(frozen=True)
class Cost:
    wall: float
    processor: float
    """User and system time, of all children."""


def run_once(command: list[str]) -> Cost:
    started = time.perf_counter()
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        log.seek(0)
        printed = log.read()
    # Lint ends with 1 when it finds an error, and says so when it could not do its work.
    has_only_findings = command[: len(LDSLOWER) + 1] == [*LDSLOWER, "lint"] and "ldslower: error" not in printed
    if process.returncode and not has_only_findings:
        raise SystemExit(f"failed: {' '.join(command)}\n{printed}")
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


def time_project(commands: dict[Path, list[str]], folder: Path, repeats: int) -> str:
    """`lint -p` against compiling the same files, each of them one file at a time."""
    entries = [
        {"directory": str(Path.cwd()), "file": str(path), "arguments": words} for path, words in commands.items()
    ]
    (folder / "compile_commands.json").write_text(json.dumps(entries))
    building = ["sh", "-c", " && ".join(map(shlex.join, commands.values()))]
    return times([*LDSLOWER, "lint", "-j1", "-p", str(folder)], building, repeats)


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
        print(
            "\n| Lint, against the plain compile | CPU seconds | Ratio | Wall seconds | Ratio |\n|---|--:|--:|--:|--:|"
        )
        commands = {source: [*compiler, "-c", str(source), "-o", str(plain)] for source in given.sources}
        for source, command in commands.items():
            timed = times([*LDSLOWER, "cc", "--lint", "--", *command], command, given.repeats)
            print(f"| `cc --lint`, {source.name} | {timed} |", flush=True)
        print(f"| `lint -p`, all files | {time_project(commands, Path(folder), given.repeats)} |")


if __name__ == "__main__":
    main()
