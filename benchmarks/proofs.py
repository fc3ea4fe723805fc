"""Measures the proofs of freedom from races. docs/benchmarks.md has the results.

usage: python -m benchmarks.proofs {share,mutants,speed} DIR... [--only GLOB] [--cache FILE]

share    How many kernels of more than one wave and with a known group are proved, and what stops the others.
mutants  Removes barriers as `benchmarks.lint` does. None may be proved in which the emulator or lint sees a race.
speed    The CPU time of lint with proofs over that without, in one process, for each kernel that has a launch.

The prover is told the work-group, from the table of launches or the kernel's attributes, but no grid or arguments.
"""

import random
import re
import statistics
import sys
import time
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import ldslower
from benchmarks.launches import launches_of
from benchmarks.lint import MUTANTS_FOR_A_KERNEL, Cache, cases_in, without_a_barrier
from benchmarks.modules import chosen_modules, identity_of, parser_of_folders
from ldslower import Options
from ldslower.amdgpu.target import machine_for
from ldslower.analysis.module import Analyses
from ldslower.ir.module import Module
from ldslower.simulate.launch import Group, Launch
from ldslower.simulate.proof.prover import Prover
from ldslower.simulate.simulator import Simulator
from tests.simulate.proving import cause_of


def sizes_of(launch):
    return (*launch.group, 1, 1)[:3]


def share(paths, cache):
    """Each kernel counts once, in the plainest module in which it has several waves."""
    verdicts = {}
    for path in sorted(paths, key=lambda path: (bool(re.search("O0|noinline", path.stem)), len(path.stem), path.stem)):
        module = Module(path.read_text())
        simulator = Simulator(Analyses(module), machine_for(module.triple, None, None, ""), Options())
        prover = Prover(simulator)
        for kernel in (one for one in simulator.kernels if identity_of(path.stem, one.name) not in verdicts):
            listed = [Launch(sizes_of(one)) for one in launches_of(path.stem) if re.search(one.kernel, kernel.name)]
            launches, shape = simulator.launches_of(kernel, listed), simulator.shape_of(kernel)
            groups = {one: Group(one.group, shape.wave, shape.processor_name, False) for one in launches if one.group}
            if len(groups) == len(launches) and any(group.waves > 1 for group in groups.values()):
                doubt = next(filter(None, (prover.doubt(kernel, *pair) for pair in groups.items())), None)
                verdicts[identity_of(path.stem, kernel.name)] = verdict = doubt.cause if doubt else "proved"
                print(f"{verdict:12} {path.stem} {kernel.name[:80]}", flush=True)
    for verdict, count in Counter(verdicts.values()).most_common():
        print(f"{verdict}: {count} of {len(verdicts)}, {count / len(verdicts):.0%}")


def mutants(paths, cache):
    counts = Counter()
    for case in cases_in(paths, cache):
        edits = without_a_barrier(case)
        if not edits or not case.emulated(case.text, cache):
            continue
        sample = random.Random(case.launch.name).sample(edits, min(len(edits), MUTANTS_FOR_A_KERNEL))
        for text in (case.text, *(case.text[:start] + new + case.text[end:] for (start, end), new in sample)):
            is_proved = cause_of(text, sizes_of(case.launch), case.processor, kernel=case.kernel) is None
            run = case.emulated(text, cache)
            races = (
                not run or run[2] > 0 or (is_proved and bool(ldslower.diagnose(text, case.options(), select="race")))
            )
            counts["original" if text is case.text else "mutant", "racy" if races else "clean", is_proved] += 1
            if races and is_proved:
                print(f"{case.name} is proved, and has a race")
    for (kind, state, is_proved), count in sorted(counts.items()):
        print(f"{kind}, {state}, {'proved' if is_proved else 'not proved'}: {count}")
    sys.exit(any(state == "racy" and is_proved for _, state, is_proved in counts))


def speed(paths, cache):
    def seconds(case):
        start = time.process_time()
        ldslower.diagnose(case.text, case.options())
        return time.process_time() - start

    ratios = []
    for case in cases_in(paths, cache):
        with patch.object(Prover, "doubt", return_value=None):
            without = seconds(case)
        ratios.append(seconds(case) / without)
        print(f"{ratios[-1]:5.2f} {without:5.2f} s {case.name}", flush=True)
    print(f"The median ratio of {len(ratios)} is {statistics.median(ratios):.2f}, and the worst {max(ratios):.1f}")


def main():
    measures = {measure.__name__: measure for measure in (share, mutants, speed)}
    parser = parser_of_folders(__doc__, measure=measures)
    parser.add_argument("--cache", type=Path, metavar="FILE", help="keeps the emulator's results between runs")
    given = parser.parse_args()
    measures[given.measure](chosen_modules(given), Cache(given.cache))


if __name__ == "__main__":
    main()
