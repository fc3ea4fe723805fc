"""LDS, scratch, occupancy and machine code, with llc alone and with ldslower, for every module in some folders.

usage: python -m benchmarks.resources [--tune] [--kernels] DIR|MODULE...

A module's name starts with its project. A kernel that a project's modules have in common is counted once.
"""

import argparse
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.modules import change, identity_of
from ldslower import Figures, Options
from ldslower.driver.pipeline import run_in_process
from ldslower.toolchain.assembly import functions_in
from ldslower.toolchain.llvm import Llvm, RejectedError

TRIPLE, PROCESSOR, LLC = "amdgcn-amd-amdhsa", "gfx942", "llc-22"
OUR_OWN = ("rocprim-blocks", "openmp", "mlir", "ockl-collectives", "iree", "triton")
"""The modules whose kernels we wrote, though a library or a compiler of others fills them in."""


@dataclass(frozen=True)
class Kernel:
    module: str
    name: str
    alone: Figures
    ours: Figures
    departure: str
    has_same_code: bool

    @property
    def identity(self) -> tuple[str, str]:
        return identity_of(self.module, self.name)

    @property
    def is_our_own(self) -> bool:
        return self.module.startswith(OUR_OWN)

    @property
    def is_lowered_as_llvm_would(self) -> bool:
        return bool(self.alone.lds) and not self.departure


KINDS: dict[str, Callable[[Kernel], bool]] = {
    "All": lambda kernel: True,
    "With static LDS": lambda kernel: bool(kernel.alone.lds),
    "Gain occupancy": lambda kernel: (kernel.ours.occupancy or 0) > (kernel.alone.occupancy or 0),
    "Need less scratch": lambda kernel: (kernel.ours.scratch or 0) < (kernel.alone.scratch or 0),
    "Need less LDS": lambda kernel: (kernel.ours.lds or 0) < (kernel.alone.lds or 0),
    "Gain any of these": lambda kernel: (
        kernel.alone.is_worse_than(kernel.ours) or (kernel.ours.lds or 0) < (kernel.alone.lds or 0)
    ),
    "Lose occupancy or gain scratch": lambda kernel: kernel.ours.is_worse_than(kernel.alone),
    "Depart from LLVM's layout": lambda kernel: bool(kernel.departure),
    "Have static LDS and keep LLVM's layout": lambda kernel: kernel.is_lowered_as_llvm_would,
    "Of those, get other machine code": lambda kernel: kernel.is_lowered_as_llvm_would and not kernel.has_same_code,
}


def instructions(assembly: str) -> dict[str, list[str]]:
    """Of each function, without comments and the numbers of labels."""
    return {
        name: [re.sub(r"\.L\w+", "label", line).strip() for line in re.findall(r"(?m)^\t[a-z][^;\n]*", code)]
        for name, code in functions_in(assembly)
    }


def measure(path: Path, tune: bool) -> list[Kernel]:
    text = path.read_text()
    try:
        alone = Llvm(TRIPLE, PROCESSOR, llc=LLC).compile(text)
    except RejectedError:
        print(f"{LLC} does not compile {path.stem}", file=sys.stderr)
        return []
    outcome = run_in_process({path.name: text}, Options(mcpu=PROCESSOR, llc=LLC, tune=tune))
    for note in outcome.planned.notes:
        print(f"{path.stem}: {note}", file=sys.stderr)
    ours = outcome.modules[path.name].compiled
    before, after = instructions(alone.assembly), instructions(ours.assembly)
    return [
        Kernel(
            path.stem,
            plan.name,
            alone.kernels[plan.name],
            ours.kernels[plan.name],
            plan.departure,
            before[plan.name] == after[plan.name],
        )
        for plan in outcome.planned.plan.kernels
    ]


def print_kernel(kernel: Kernel) -> None:
    figures = ("lds", "scratch", "occupancy", "vgprs", "code_size")
    cells = " | ".join(change(getattr(kernel.alone, name), getattr(kernel.ours, name)) for name in figures)
    verdict = "**worse** " * kernel.ours.is_worse_than(kernel.alone)
    reason = kernel.departure or "other machine code" * (not kernel.has_same_code)
    print(f"| {kernel.module} `{kernel.name[:60]}` | {cells} | {verdict}{reason} |", flush=True)


def print_counts(kernels: Sequence[Kernel]) -> None:
    print("\n| Kernels | Builds | Distinct | Of those, our own |\n|---|--:|--:|--:|")
    for label, holds in KINDS.items():
        found = list(filter(holds, kernels))
        distinct = {kernel.identity: kernel.is_our_own for kernel in found}
        print(f"| {label} | {len(found):,} | {len(distinct):,} | {sum(distinct.values())} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("places", nargs="+", type=Path)
    parser.add_argument("--tune", action="store_true")
    parser.add_argument("--kernels", action="store_true", help="also list those whose machine code stays the same")
    arguments = parser.parse_args()
    paths = [path for place in arguments.places for path in (sorted(place.glob("*.ll")) if place.is_dir() else [place])]
    kernels = []
    print("| Kernel | LDS | Scratch | Occupancy | VGPRs | Code bytes | Why |\n|---|--:|--:|--:|--:|--:|---|")
    for path in paths:
        for kernel in measure(path, arguments.tune):
            kernels.append(kernel)
            if arguments.kernels or kernel.departure or not kernel.has_same_code:
                print_kernel(kernel)
    print_counts(kernels)


if __name__ == "__main__":
    main()
