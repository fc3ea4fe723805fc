"""Times whole processes beside a peer in the same run. usage: python -m benchmarks.speed [WORKLOADS_DIR]"""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import ldslower
from benchmarks.synthetic import call_graph

REPEATS = 5
SMALL = Path(__file__).parent.parent / "examples" / "phases.ll"
OPT = ["opt-22", "-S", "-passes=amdgpu-lower-module-lds"]
BASE = {"kernels": 800, "functions": 1600, "variables": 800, "depth": 4}
TENFOLD = {
    "kernels": {"kernels": 8000},
    "functions": {"functions": 16000},
    "variables": {"variables": 8000},
    "call depth": {"functions": 16000, "depth": 40},
    "kernels, functions and variables": {"kernels": 8000, "functions": 16000, "variables": 8000},
}


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    output_megabytes: float


def lowering(module: Path, verify: str = "none") -> list[str]:
    return [sys.executable, "-m", "ldslower", str(module), f"--verify={verify}"]


def run_once(command: list[str], output: Path) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen([*command, "-o", str(output)], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds, process.returncode = time.perf_counter() - started, status
    if status:
        raise SystemExit(f"failed: {' '.join(command)}")
    written = output.stat().st_size if output.exists() else 0
    output.unlink(missing_ok=True)
    return Cost(seconds, usage.ru_maxrss / 1000, written / 1e6)


def compare(name: str, ours: list[str], peer: list[str], folder: Path, repeats: int = REPEATS) -> str:
    """The two take turns, so that a busy moment of the machine hits both. Each one's fastest run counts."""
    runs = [(run_once(ours, folder / "out.ll"), run_once(peer, folder / "out.ll")) for _ in range(repeats)]
    mine, theirs = (min(costs, key=lambda cost: cost.seconds) for costs in zip(*runs, strict=True))
    return (
        f"| {name} | {mine.seconds:.2f} / {theirs.seconds:.2f} | {mine.seconds / theirs.seconds:.2f} "
        f"| {mine.megabytes:.0f} / {theirs.megabytes:.0f} "
        f"| {mine.output_megabytes:.1f} / {theirs.output_megabytes:.1f} |"
    )


def generated(folder: Path, name: str, **sizes: int) -> Path:
    # Another process writes it, because a child's peak memory starts from its parent's.
    path = folder / f"{name}.ll"
    if not (child := os.fork()):
        path.write_text(call_graph(**{**BASE, **sizes}))
        os._exit(0)
    os.waitpid(child, 0)
    return path


def rows(workloads: Path | None, folder: Path) -> Iterator[str]:
    if workloads:
        large = workloads / "rocprim-all-debug.ll"
        for verify in ("none", "ir"):
            name = f"rocprim-all-debug, `--verify {verify}` / opt"
            yield compare(name, lowering(large, verify), [*OPT, str(large)], folder)
    many = generated(folder, "many", kernels=8000, functions=16000, variables=8000)
    yield compare(
        f"8,000 kernels ({many.stat().st_size / 1e6:.1f} MB) / opt", lowering(many), [*OPT, str(many)], folder, 3
    )
    base = generated(folder, "base")
    for axis, sizes in TENFOLD.items():
        yield compare(
            f"ten times the {axis} / the base", lowering(generated(folder, "more", **sizes)), lowering(base), folder, 2
        )
    imports = [sys.executable, "-c", "import llvmlite.binding, networkx, click"]
    yield compare("a small module / importing llvmlite, networkx and click", lowering(SMALL), imports, folder, 10)


def main() -> None:
    # An installed package has its bytecode, and the peer's imports have theirs.
    compileall.compile_dir(Path(ldslower.__file__).parent, quiet=1)
    print("| ldslower / its peer | Seconds | Ratio | Peak MB | Output MB |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for row in rows(Path(sys.argv[1]) if sys.argv[1:] else None, Path(folder)):
            print(row, flush=True)


if __name__ == "__main__":
    main()
