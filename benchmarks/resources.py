"""LDS, scratch, occupancy and lookups, with llc alone and with ldslower, for every module in some folders.

usage: python -m benchmarks.resources [--kernels] DIR...
"""

import re
import subprocess
import sys
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from ldslower import Options, lower
from ldslower.ir.assembly import Figures
from ldslower.ir.llvm import Llvm, RejectedError

TRIPLE, PROCESSOR = "amdgcn-amd-amdhsa", "gfx942"
LOOKUP = re.compile(r"= getelementptr .*@(?:llvm\.amdgcn\.(?:dyn)?lds\.offset\.table|ldslower\.table)")
COLUMNS = "| {} | LDS | Scratch | Scratch, `--tune` | Occupancy | {} |\n|---|--:|--:|--:|--:|--:|"


@dataclass(frozen=True)
class Measured:
    name: str
    kernels: dict[str, tuple[Figures, Figures, Figures]]
    """With llc alone, with ldslower, and with ldslower --tune."""
    lookups: tuple[int, int]


def measure(path: Path) -> Measured | None:
    """None for a module that llc does not compile."""
    text, llvm = path.read_text(), Llvm(TRIPLE, PROCESSOR, llc="llc-22")
    options = Options(mcpu=PROCESSOR, verify="none", llc="llc-22")
    try:
        alone = llvm.compile(text).kernels
    except RejectedError:
        return None
    lowered = lower(text, options).text
    tuned = ours = llvm.compile(lowered).kernels
    if any(figures.scratch for figures in ours.values()):
        tuned = llvm.compile(lower(text, replace(options, tune=True)).text).kernels
    command = ["opt-22", "-S", f"-mtriple={TRIPLE}", "-passes=amdgpu-lower-module-lds", str(path)]
    by_llvm = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    kernels = {name: (alone[name], ours[name], tuned[name]) for name in alone}
    return Measured(path.stem, kernels, (len(LOOKUP.findall(by_llvm)), len(LOOKUP.findall(lowered))))


def change(before: int, after: int) -> str:
    return f"{before:,}" if before == after else f"{before:,} → {after:,}"


def cells(kernels: Iterable[tuple[Figures, Figures, Figures]]) -> str:
    """Sums over kernels. A figure that llc leaves to the linker is left out on both sides."""
    listed = list(kernels)

    def total(figure: str, column: int) -> str:
        pairs = [(getattr(found[0], figure), getattr(found[column], figure)) for found in listed]
        known = [pair for pair in pairs if None not in pair]
        return change(sum(pair[0] for pair in known), sum(pair[1] for pair in known)) if known else "?"

    return " | ".join([total("lds", 1), total("scratch", 1), total("scratch", 2), total("occupancy", 1)])


def is_worse(before: Figures, after: Figures) -> bool:
    return (after.occupancy or 0) < (before.occupancy or 0) or (after.scratch or 0) > (before.scratch or 0)


def main(arguments: list[str]) -> None:
    paths = [path for folder in arguments if folder != "--kernels" for path in sorted(Path(folder).glob("*.ll"))]
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(measure, paths))
    modules = [found for found in results if found]
    kernels = [(f"{found.name} `{name[:48]}`", figures) for found in modules for name, figures in found.kernels.items()]
    print(COLUMNS.format("Module (kernels)", "Lookups"))
    for found in modules:
        print(f"| {found.name} ({len(found.kernels)}) | {cells(found.kernels.values())} | {change(*found.lookups)} |")
    lookups = change(*map(sum, zip(*(found.lookups for found in modules), strict=True)))
    print(f"| **All ({len(kernels)})** | {cells(figures for _, figures in kernels)} | {lookups} |\n")
    print(COLUMNS.format("Kernel", "Worse"))
    for name, (alone, ours, tuned) in kernels:
        worse = is_worse(alone, ours) or is_worse(alone, tuned)
        if "--kernels" in arguments or worse or alone.occupancy != ours.occupancy or alone.scratch != tuned.scratch:
            print(f"| {name} | {cells([(alone, ours, tuned)])} | {'yes' if worse else 'no'} |")
    print(
        "\nllc-22 does not compile:",
        ", ".join(path.stem for path, found in zip(paths, results, strict=True) if not found),
    )


if __name__ == "__main__":
    main(sys.argv[1:])
