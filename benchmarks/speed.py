"""Measures the elapsed time and the CPU time of whole processes, beside a peer in the same run."""

import argparse
import compileall
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import ldslower
from benchmarks.synthetic import (
    call_graph,
    callees_with_allocas,
    filled_and_read,
    indirect_calls,
    live_together,
    one_library,
)

SMALL = Path(__file__).parent.parent / "examples" / "phases.ll"
GAINING_WORDS = 512
COMPILED = (
    ("ggml-hip-fattn-tile", ()),
    ("ggml-hip-fattn-tile", ("--llc", "llc-22")),
    ("hashcat-office2007", ()),
    # This makes its kernels depart, so that the input is compiled too.
    ("hashcat-office2007", ("--strategy", "table")),
)
"""Modules that llc takes five seconds or more to compile."""

Command = list[str]
Row = tuple[str, Callable[[], tuple[Command, Command]]]
"""A name, and what makes the inputs and gives the two commands."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


def lowering(module: Path, *flags: str) -> Command:
    return [sys.executable, "-m", "ldslower", str(module), *flags]


def unverified(module: Path) -> Command:
    return lowering(module, "--verify=none")


def linting(module: Path) -> Command:
    return [sys.executable, "-m", "ldslower", "lint", str(module)]


def reporting(module: Path) -> Command:
    return [sys.executable, "-m", "ldslower", "report", str(module), "--verify=none", "--format=json"]


def opt(module: Path) -> Command:
    return ["opt-22", "-S", "-passes=amdgpu-lower-module-lds", str(module)]


def run_once(command: Command, output: Path) -> Cost:
    start = time.perf_counter()
    saving = [] if {"lint", "report"}.intersection(command) else ["-o", str(output)]
    process = subprocess.Popen([*command, *saving], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if process.returncode:
        raise SystemExit(f"failed: {' '.join(command)}")
    output.unlink(missing_ok=True)
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000)


def compare(ours: Command, peer: Command, output: Path, repeats: int) -> str:
    """The two take turns, so that a busy moment of the machine hits both. Each one's fastest run counts."""
    runs = [(run_once(ours, output), run_once(peer, output)) for _ in range(repeats)]
    mine, theirs = (min(costs, key=lambda cost: cost.seconds) for costs in zip(*runs, strict=True))
    return (
        f"{mine.seconds:.2f} / {theirs.seconds:.2f} | {mine.seconds / theirs.seconds:.2f} "
        f"| {mine.cpu_seconds / theirs.cpu_seconds:.2f} | {mine.megabytes:.0f} / {theirs.megabytes:.0f}"
    )


def real_rows(workloads: Path) -> Iterator[Row]:
    large = workloads / "rocprim-all-debug.ll"
    yield f"{large.stem} / opt", lambda: (unverified(large), opt(large))
    yield f"{large.stem}, `--verify ir` / opt", lambda: (lowering(large, "--verify=ir"), opt(large))

    def beside_llc(module: Path, flags: tuple[str, ...]) -> tuple[Command, Command]:
        return lowering(module, *flags), ["llc-22", str(module)]

    for name, flags in COMPILED:
        run = f"`{' '.join(flags)}`" if flags else "default run"
        yield f"{name}, {run} / llc", partial(beside_llc, workloads / f"{name}.ll", flags)


def generated_rows(folder: Path) -> Iterator[Row]:
    def written(generate: Callable[[int], str], size: int) -> Path:
        # Another process writes it, because a child's peak memory starts from its parent's.
        path = folder / f"{size}.ll"
        if not (child := os.fork()):
            path.write_text(generate(size))
            os._exit(0)
        os.waitpid(child, 0)
        return path

    def beside_opt(generate: Callable[[int], str], size: int) -> tuple[Command, Command]:
        module = written(generate, size)
        return unverified(module), opt(module)

    def beside_a_tenth(
        generate: Callable[[int], str], size: int, command: Callable[[Path], Command] = unverified
    ) -> tuple[Command, Command]:
        return command(written(generate, size)), command(written(generate, size // 10))

    def beside_one_process(generate: Callable[[int], str], size: int) -> tuple[Command, Command]:
        command = unverified(written(generate, size))
        return command, [*command, "-j1"]

    def library(kernels: int, own_words: int = 0) -> str:
        return call_graph(kernels, 2 * kernels, kernels, own_words=own_words)

    def chains(depth: int) -> str:
        return call_graph(800, 400 * depth, 800, depth)

    gaining = partial(library, own_words=GAINING_WORDS)
    yield "8,000 kernels / opt", partial(beside_opt, library, 8000)
    yield "8,000 kernels / 800", partial(beside_a_tenth, library, 8000)
    yield "8,000 kernels that fill variables and read them back / opt", partial(beside_opt, filled_and_read, 8000)
    yield "8,000 kernels that all share bytes / opt", partial(beside_opt, gaining, 8000)
    yield "2,000 kernels that all share bytes / `-j 1`", partial(beside_one_process, gaining, 2000)
    yield "200 kernels that reach one library of 200 functions / 20 of each", partial(beside_a_tenth, one_library, 200)
    yield "the same library, `lint` / 20 of each", partial(beside_a_tenth, one_library, 200, linting)
    yield "500 variables that are live together, `report` / 50", partial(beside_a_tenth, live_together, 500, reporting)
    yield "calls 40 deep / 4 deep", partial(beside_a_tenth, chains, 40)
    yield "2,000 callees with allocas / 200", partial(beside_a_tenth, callees_with_allocas, 2000)
    yield "1,000 kernels with indirect calls / 100", partial(beside_a_tenth, indirect_calls, 1000)
    imports = [sys.executable, "-c", "import llvmlite.binding, networkx, click"]
    yield "a small module / importing llvmlite, networkx and click", lambda: (unverified(SMALL), imports)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("workloads", nargs="?", type=Path, help="the folder that workloads/build.sh filled")
    parser.add_argument("--only", action="append", metavar="TEXT", help="only the rows with this text; repeatable")
    parser.add_argument("--repeats", type=int, default=3, metavar="N")
    arguments = parser.parse_args()
    # An installed package has its bytecode, and the peer's imports have theirs.
    compileall.compile_dir(Path(ldslower.__file__).parent, quiet=1)
    print("| ldslower / its peer | Seconds | Ratio | Ratio of CPU time | Peak MB |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        rows = [*generated_rows(Path(folder)), *(real_rows(arguments.workloads) if arguments.workloads else ())]
        for name, commands in rows:
            if any(text in name for text in arguments.only or [""]):
                print(f"| {name} | {compare(*commands(), Path(folder, 'out.ll'), arguments.repeats)} |", flush=True)


if __name__ == "__main__":
    main()
