"""What `--relayout` does to every kernel of some modules. docs/relayout.md has the results.

usage: python -m benchmarks.relayout DIR... [--only GLOB] [--state-launches] [--reasons]

Each changed kernel is held against the outcome without the option. Where it has a launch, both run in the emulator, and
the exit status is 1 if the changed code gives other results in any order of the waves, or has more cycles.
"""

import re
import statistics
import sys
from collections import Counter
from dataclasses import dataclass, replace

from benchmarks.execution import RIGHT, in_all_orders, verdict_on
from benchmarks.launches import launches_of
from benchmarks.modules import change, chosen_modules, identity_of, parser_of_folders
from benchmarks.resources import LLC, OUR_OWN, PROCESSOR, instructions
from ldslower import KernelPlan, Options
from ldslower.driver.pipeline import run_in_process
from ldslower.ir.module import Module
from tests.emulator import PROCESSORS, compile_modules, processor_of

COLUMNS = (
    "| Kernel | Remaps | Predicted cycles | Emulated cycles | Ideal | Instructions | VGPRs | LDS | Result |\n"
    "|---|---|--:|--:|--:|--:|--:|--:|---|"
)


@dataclass(frozen=True)
class Kernel:
    """One build of a kernel that uses LDS."""

    module: str
    plan: KernelPlan
    growth: float | None = None
    """Its instructions, after over before; None if it is unchanged."""
    emulated: float | None = None
    """Its cycles in the emulator, after over before."""
    is_wrong: bool = False

    @property
    def identity(self):
        return identity_of(self.module, self.plan.name)


def is_changed(plan):
    return plan.relayout is not None and any(decision.done for decision in plan.relayout.variables)


def launches_by_kernel(stem, module):
    kernels = [name for name, function in module.functions.items() if function.is_kernel]
    return {name: launch for launch in launches_of(stem) for name in kernels if re.search(launch.kernel, name)}


class Build:
    """The outcome of one lowering."""

    def __init__(self, path, text, options):
        outcome = run_in_process({path.name: text}, options)
        self.plans = {plan.name: plan for plan in outcome.planned.plan.kernels}
        self.lowered = outcome.modules[path.name]

    def count_instructions(self, kernel):
        """With those of the functions that it calls."""
        functions, listing = Module(self.lowered.text).functions, instructions(self.lowered.compiled.assembly)
        reached = [kernel]
        for name in reached:
            reached += (one for one in set(functions[name].called_names) - set(reached) if one in listing)
        return sum(len(listing[name]) for name in reached)


def emulate(launch, before, after):
    """The cycles before and after, the ideal ones, and the verdict."""
    original, runs = launch.run(before), in_all_orders(launch, after)
    return original.bank_cycles, runs[0].bank_cycles, original.ideal_bank_cycles, verdict_on(launch, original, runs)


def measure(path, states_launches):
    text = path.read_text()
    processor, launches = processor_of([text], PROCESSOR), launches_by_kernel(path.stem, Module(text))
    options = Options(mcpu=processor, llc=LLC)
    if states_launches:
        sizes = {name: launch.dynamic_lds for name, launch in launches.items()}
        options = replace(options, launch={name: one.group for name, one in launches.items()}, dynamic_lds=sizes)
    # Without verification, only the modules that have a remap to try are compiled.
    after = Build(path, text, replace(options, relayout=True, verify="none"))
    changed = [name for name, plan in after.plans.items() if is_changed(plan)]
    unchanged = (plan for name, plan in after.plans.items() if name not in changed)
    yield from (Kernel(path.stem, plan) for plan in unchanged if plan.size or plan.uses_dynamic)
    if not changed:
        return
    before = Build(path, text, options)
    emulated = launches.keys() & changed if processor in PROCESSORS else ()
    codes = [compile_modules([build.lowered.text], processor) for build in (before, after) if emulated]
    for name in changed:
        counts = emulate(launches[name], *codes) if name in emulated else None
        yield described(path.stem, name, before, after, counts)


def described(module, name, before, after, counts):
    """Prints the row of a changed kernel."""
    old, new = before.plans[name], after.plans[name]
    sizes = before.count_instructions(name), after.count_instructions(name)
    cells = [
        f"{module} `{name[:70]}`",
        "; ".join(decision.reason for decision in new.relayout.variables if decision.done),
        change(new.relayout.cycles_before, new.relayout.cycles_after),
        *((change(*counts[:2]), f"{counts[2]:,}") if counts else ("", "")),
        change(*sizes),
        change(old.llc_output.vgprs, new.llc_output.vgprs),
        change(old.size, new.size),
        counts[3] if counts else "not run",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)
    is_wrong = bool(counts) and (counts[3] not in RIGHT.values() or counts[1] > counts[0])
    return Kernel(module, new, sizes[1] / sizes[0], counts and counts[1] / counts[0], is_wrong)


def print_summary(kernels):
    """A kernel counts once, in the plainest module in which it is changed."""
    plainest_last = sorted(kernels, key=lambda kernel: (kernel.growth is not None, -len(kernel.module)))
    distinct = {kernel.identity: kernel for kernel in plainest_last}.values()
    changed = [kernel for kernel in distinct if kernel.growth is not None]
    own = sum(kernel.module.startswith(OUR_OWN) for kernel in changed)
    print(f"\n{len(changed)} of {len(distinct)} distinct kernels with LDS are changed; {own} are our own.")
    ratios = {
        "Predicted cycles": [one.plan.relayout.cycles_after / one.plan.relayout.cycles_before for one in changed],
        "Emulated cycles": [one.emulated for one in changed if one.emulated],
        "Instructions": [one.growth for one in changed],
    }
    for title, found in ratios.items():
        if found:
            figures = f"median {statistics.median(found):.3f}, from {min(found):.3f} to {max(found):.3f}"
            print(f"{title} of {len(found)}, after over before: {figures}")
    staying = [kernel.plan.relayout for kernel in distinct if kernel.plan.relayout and kernel.growth is None]
    print(f"{len(staying)} more have conflicts and stay. The reason for the first variable of each:")
    for reason, count in Counter(re.sub(r"@\S+|\d+", "_", one.variables[0].reason) for one in staying).most_common():
        print(f"  {count} {reason}")


def main(arguments):
    parser = parser_of_folders(__doc__)
    parser.add_argument("--state-launches", action="store_true", help="tells ldslower the launches that are known")
    parser.add_argument("--reasons", action="store_true", help="says why each variable with conflicts stays")
    given, kernels = parser.parse_args(arguments), []
    print(COLUMNS)
    for path in chosen_modules(given):
        for kernel in measure(path, given.state_launches):
            kernels.append(kernel)
            for decision in kernel.plan.relayout.variables if given.reasons and kernel.plan.relayout else ():
                if not decision.done:
                    print(f"{path.stem}: {decision.subject} stays: {decision.reason}", file=sys.stderr)
    print_summary(kernels)
    return int(any(kernel.is_wrong for kernel in kernels))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
