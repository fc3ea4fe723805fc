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
    many_copies,
    one_library,
)

SMALL = Path(__file__).parent.parent / "examples" / "phases.ll"
GAINING_WORDS = 512
COMPILED = (
    ("tile", "ggml-hip-fattn-tile", ()),
    ("tile-llc", "ggml-hip-fattn-tile", ("--llc", "llc-22")),
    ("hashcat", "hashcat-office2007", ()),
    # This makes its kernels depart, so that the input is compiled too.
    ("hashcat-table", "hashcat-office2007", ("--strategy", "table")),
)
"""Modules that llc takes five seconds or more to compile."""

OUTPUT = "OUTPUT"
"""In a command, this stands for a temporary file."""

Command = list[str]
Row = tuple[str, str, Callable[[], tuple[Command, Command]]]
"""A name, a title, and what makes the inputs and gives the two commands."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


def lowering(module: Path, *flags: str) -> Command:
    return [sys.executable, "-m", "ldslower", str(module), *flags, "-o", OUTPUT]


def unverified(module: Path) -> Command:
    return lowering(module, "--verify=none")


def linting(*modules: Path) -> Command:
    return [sys.executable, "-m", "ldslower", "lint", *map(str, modules)]


def reporting(module: Path) -> Command:
    return [sys.executable, "-m", "ldslower", "report", str(module), "--verify=none", "--format=json"]


def opt(module: Path) -> Command:
    return ["opt-22", "-S", "-passes=amdgpu-lower-module-lds", str(module), "-o", OUTPUT]


def llc_on_each(modules: list[Path]) -> Command:
    """One after the other. It goes on after a module that llc-22 refuses."""
    script = 'for module; do llc-22 -filetype=obj "$module" -o "$0" || true; done'
    return ["sh", "-c", script, OUTPUT, *map(str, modules)]


def run_once(command: Command, output: Path) -> Cost:
    start = time.perf_counter()
    words = [str(output) if word == OUTPUT else word for word in command]
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    # Lint ends with 1 when it finds an error in a kernel.
    if process.returncode not in ((0, 1) if "lint" in command else (0,)):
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
    yield "rocprim", f"{large.stem} / opt", lambda: (unverified(large), opt(large))
    yield "rocprim-verified", f"{large.stem}, `--verify ir` / opt", lambda: (lowering(large, "--verify=ir"), opt(large))

    def beside_llc(module: Path, flags: tuple[str, ...]) -> tuple[Command, Command]:
        return lowering(module, *flags), ["llc-22", str(module), "-o", OUTPUT]

    for name, stem, flags in COMPILED:
        run = f"`{' '.join(flags)}`" if flags else "default run"
        yield name, f"{stem}, {run} / llc", partial(beside_llc, workloads / f"{stem}.ll", flags)
    every = sorted(workloads.glob("*.ll"))
    yield "lint-all", "`lint` of all workloads in one command / llc", lambda: (linting(*every), llc_on_each(every))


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

    def relayout_beside_lint(generate: Callable[[int], str], size: int) -> tuple[Command, Command]:
        module = written(generate, size)
        return lowering(module, "--relayout", "--verify=none"), linting(module)

    def library(kernels: int, own_words: int = 0) -> str:
        return call_graph(kernels, 2 * kernels, kernels, own_words=own_words)

    def chains(depth: int) -> str:
        return call_graph(800, 400 * depth, 800, depth)

    gaining = partial(library, own_words=GAINING_WORDS)
    yield "kernels", "8,000 kernels / opt", partial(beside_opt, library, 8000)
    yield "kernels-growth", "8,000 kernels / 800", partial(beside_a_tenth, library, 8000)
    title = "8,000 kernels that fill variables and read them back / opt"
    yield "filled", title, partial(beside_opt, filled_and_read, 8000)
    yield "sharing", "8,000 kernels that all share bytes / opt", partial(beside_opt, gaining, 8000)
    yield "sharing-cores", "2,000 kernels that all share bytes / `-j 1`", partial(beside_one_process, gaining, 2000)
    title = "200 kernels that reach one library of 200 functions / 20 of each"
    yield "library", title, partial(beside_a_tenth, one_library, 200)
    yield "lint-library", "the same library, `lint` / 20 of each", partial(beside_a_tenth, one_library, 200, linting)
    yield "relayout", "200 copies, `--relayout` / `lint`", partial(relayout_beside_lint, many_copies, 200)
    title = "500 variables that are live together, `report` / 50"
    yield "report", title, partial(beside_a_tenth, live_together, 500, reporting)
    yield "depth", "calls 40 deep / 4 deep", partial(beside_a_tenth, chains, 40)
    yield "allocas", "2,000 callees with allocas / 200", partial(beside_a_tenth, callees_with_allocas, 2000)
    yield "indirect", "1,000 kernels with indirect calls / 100", partial(beside_a_tenth, indirect_calls, 1000)
    imports = [sys.executable, "-c", "import llvmlite.binding, networkx, click"]
    yield "start", "a small module / importing llvmlite, networkx and click", lambda: (unverified(SMALL), imports)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("workloads", nargs="?", type=Path, help="the folder that workloads/build.sh filled")
    parser.add_argument("--only", action="append", metavar="NAME", help="only the row of this name; repeatable")
    parser.add_argument("--repeats", type=int, default=3, metavar="N")
    arguments = parser.parse_args()
    # An installed package has its bytecode, and the peer's imports have theirs.
    compileall.compile_dir(Path(ldslower.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        rows = [*generated_rows(Path(folder)), *(real_rows(arguments.workloads) if arguments.workloads else ())]
        names = [name for name, _, _ in rows]
        if unknown := set(arguments.only or ()) - set(names):
            others = "" if arguments.workloads else ", and more if the folder of workloads is given"
            parser.error(f"no row is named {min(unknown)}; there are {', '.join(names)}{others}")
        print("| Name | ldslower / its peer | Seconds | Ratio | Ratio of CPU time | Peak MB |")
        print("|---|---|--:|--:|--:|--:|")
        for name, title, commands in rows:
            if name in (arguments.only or names):
                figures = compare(*commands(), Path(folder, "out.ll"), arguments.repeats)
                print(f"| `{name}` | {title} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
