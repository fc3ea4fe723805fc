"""Measures `ldslower lint` against the emulator. docs/benchmarks.md has the results.

usage: python -m benchmarks.lint {cycles,barriers,arrays,findings} DIR... [--only GLOB] [--cache FILE]

cycles    Predicted cycles over ideal, beside the emulator's count, for each launch.
barriers  Removes one barrier at a time. Where the emulator then sees a race, lint should too.
arrays    Takes the last row or element from one array at a time. Where the emulator then faults or gets other results,
          lint should find an access out of bounds.
findings  Lists all findings but bank conflicts, to be read against the source.

The first three tell the simulator the work-group and the dynamic LDS of a launch, but none of its arguments.
"""

import hashlib
import json
import math
import os
import random
import re
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import ldslower
from benchmarks.launches import Launch, launches_of
from benchmarks.modules import chosen_modules, identity_of, parser_of_folders
from ldslower import Options
from ldslower.amdgpu.target import machine_for
from ldslower.analysis.module import Analyses
from ldslower.ir.module import Module
from ldslower.lint.examine import Examiner
from ldslower.lint.selection import Selection
from ldslower.simulate.simulator import Simulator
from tests.emulator import PROCESSORS, BuildError, Fault, compile_modules, processor_of

TOLERANCE = 0.2
MUTANTS_FOR_A_KERNEL = 3
BARRIER = re.compile(r"^.*call void @llvm\.amdgcn\.s\.barrier\(\).*\n", re.MULTILINE)
ARRAY = re.compile(r"^@.* addrspace\(3\) global \[([2-9]|\d\d+) x .* (?:undef|poison)\b", re.MULTILINE)


class Cache:
    """What the emulator said of each text, so that a change to lint can be measured without it."""

    def __init__(self, path):
        self.path = path
        lines = path.read_text().splitlines() if path and path.exists() else []
        self.known = dict(map(json.loads, lines))

    def get(self, key, compute):
        digest = hashlib.sha256(repr(key).encode()).hexdigest()
        if digest not in self.known:
            self.known[digest] = compute()
            with (self.path or Path(os.devnull)).open("a") as file:
                print(json.dumps([digest, self.known[digest]]), file=file)
        return self.known[digest]


@dataclass(frozen=True)
class Case:
    """One launch, with a module that has only its kernel."""

    name: str
    launch: Launch
    kernel: str
    text: str
    processor: str

    def options(self, states_launch=True):
        launch = {self.kernel: self.launch.group} if states_launch else {}
        return Options(mcpu=self.processor, launch=launch, dynamic_lds=self.launch.dynamic_lds)

    def emulated(self, text, cache):
        """The cycles, the ideal ones, the number of races and a digest of the results; None if the launch fails."""

        def compute():
            try:
                run = self.launch.run(compile_modules([text], self.processor))
            except (BuildError, Fault):
                return None
            return (
                run.bank_cycles,
                run.ideal_bank_cycles,
                len(run.races),
                hashlib.sha256(b"".join(run.contents)).hexdigest(),
            )

        return cache.get(("run", self.launch.name, text), compute)


def alone(text, kernel):
    """Compiling all kernels of a module for each mutant of one would take hours."""
    command = ["opt-22", "-S", "-passes=internalize,globaldce", f"-internalize-public-api-list={kernel}"]
    # Kernels are never dropped, so the others become functions first.
    others = re.sub(rf"^(define .*?)amdgpu_kernel (?!.*@{re.escape(kernel)}\()", r"\1", text, flags=re.MULTILINE)
    done = subprocess.run(command, input=others, capture_output=True, text=True, check=False)
    return text if done.returncode else done.stdout


def cases_in(paths, cache):
    """Each kernel counts once, in the plainest module that has it."""
    seen = set()
    for path in sorted(paths, key=lambda path: (len(path.stem), path.stem)):
        launches = [launch for launch in launches_of(path.stem) if launch.pose not in seen]
        text = path.read_text() if launches else ""
        if not launches or (processor := processor_of([text])) not in PROCESSORS:
            continue
        kernels = [name for name, function in Module(text).functions.items() if function.is_kernel]
        for launch in launches:
            seen.add(launch.pose)
            kernel = next(name for name in kernels if re.search(launch.kernel, name))
            own = cache.get((kernel, text), lambda text=text, kernel=kernel: alone(text, kernel))
            yield Case(f"{path.stem} | {launch.name}", launch, kernel, own, processor)


def predicted(case, states_launch):
    module = Module(case.text)
    machine = machine_for(module.triple, None, case.processor, "")
    simulator = Simulator(Analyses(module), machine, case.options(states_launch))
    cost = simulator.simulate(module.functions[case.kernel]).cost
    return cost.cycles / cost.ideal if cost.ideal else 0


def cycles(paths, cache):
    print("| Module | Launch | Emulator | Predicted | With a guessed launch |\n|---|---|--:|--:|--:|")
    rows = []
    for case in cases_in(paths, cache):
        if (counted := case.emulated(case.text, cache)) and counted[1]:
            rows.append((counted[0] / counted[1], predicted(case, True), predicted(case, False)))
            print(f"| {case.name} | {' | '.join(f'{ratio:.2f}' for ratio in rows[-1])} |", flush=True)
    for title, chosen in (("All", rows), ("With conflicts", [row for row in rows if row[0] > 1 + TOLERANCE])):
        stated, guessed = (sum(abs(row[at] / row[0] - 1) <= TOLERANCE for row in chosen) for at in (1, 2))
        print(f"{title}: {stated} of {len(chosen)} within {TOLERANCE:.0%}, and {guessed} with a guessed launch")


def without_a_barrier(case):
    # In a group of one wave nothing can race.
    found = BARRIER.finditer(case.text) if math.prod(case.launch.group) > 64 else ()
    return [(barrier.span(), "") for barrier in found]


def with_a_shorter_array(case):
    """A module that holds other kernels' arrays too would give mutants that change nothing."""
    used = (array for array in ARRAY.finditer(case.text) if case.text.count(array[0].split(" = ")[0]) > 1)
    return [(array.span(1), str(int(array[1]) - 1)) for array in used]


def barriers(paths, cache):
    mutants(paths, cache, without_a_barrier, "race", lambda original, run: run[2] > 0)


def arrays(paths, cache):
    mutants(paths, cache, with_a_shorter_array, "out-of-bounds", lambda original, run: run[2] or run[3] != original[3])


def mutants(paths, cache, edits_of, rule, is_faulty):
    print("| Module | Launch | Mutants | Faulty in the emulator | Found | By lint alone |\n|---|---|--:|--:|--:|--:|")
    totals, kernels = [0] * 4, 0
    for case in cases_in(paths, cache):
        edits = edits_of(case)
        # A kernel that has a race already cannot judge.
        if not edits or not (original := case.emulated(case.text, cache)) or original[2]:
            continue
        if ldslower.diagnose(case.text, case.options(), select=rule):
            print(f"{case.name} is left out, because lint has a finding before any change")
            continue
        verdicts = []
        for (start, end), new in random.Random(case.launch.name).sample(edits, min(len(edits), MUTANTS_FOR_A_KERNEL)):
            text = case.text[:start] + new + case.text[end:]
            run, found = case.emulated(text, cache), ldslower.diagnose(text, case.options(), select=rule)
            verdicts.append((not run or bool(is_faulty(original, run)), bool(found)))
        faulty = sum(is_wrong for is_wrong, _ in verdicts)
        counts = len(verdicts), faulty, verdicts.count((True, True)), verdicts.count((False, True))
        totals, kernels = [total + count for total, count in zip(totals, counts, strict=True)], kernels + 1
        print(f"| {case.name} | {' | '.join(map(str, counts))} |", flush=True)
    print(f"| All | {kernels} launches | {' | '.join(map(str, totals))} |")


def findings(paths, cache):
    """A module is judged without options, and each kernel that has a launch also at that launch."""
    kernels, accused = set(), defaultdict(set)
    jobs = [(path.stem, path.read_text(), Options()) for path in paths]
    jobs += [(case.name.split()[0], case.text, case.options()) for case in cases_in(paths, cache)]
    for name, text, options in jobs:
        diagnosis = Examiner(text, f"{name}.ll", options).examine(Selection.of((), ["bank-conflict"]))
        kernels.update(identity_of(name, examined.kernel) for examined in diagnosis.kernels)
        for finding in diagnosis.findings:
            accused[finding.rule].add(identity_of(name, finding.kernel))
            print(f"{finding.file}:{finding.line}: {finding.message} [{finding.rule}]", flush=True)
    for rule, found in accused.items():
        print(f"{rule}: {len(found)} of {len(kernels)} distinct kernels")


def main():
    measures = {measure.__name__: measure for measure in (cycles, barriers, arrays, findings)}
    parser = parser_of_folders(__doc__, measure=measures)
    parser.add_argument("--cache", type=Path, metavar="FILE", help="keeps the emulator's results between runs")
    given = parser.parse_args()
    measures[given.measure](chosen_modules(given), Cache(given.cache))


if __name__ == "__main__":
    main()
