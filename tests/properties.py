"""What must hold for every generated program.

The long run is `python -m tests.properties [--machine] [--remap] FIRST_SEED COUNT`. With `--machine` the programs run
as machine code in the emulator, and otherwise as IR on the CPU. `--remap` forces random paddings and swizzles.
"""

import argparse
import subprocess
import sys
import tempfile
import traceback
from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random

from ldslower import LowerError, Options, lower_modules
from tests import emulator
from tests.generator import LLVM_CAN_LOWER, generate
from tests.harness import ORDERS, Fault, Program
from tests.remapping import with_random_remaps
from tests.support import faults_in
from tests.tools import tool

STRATEGIES = ("auto", "table", "module", "kernel")
# What a build may do to our output. A linker internalises all but the kernels before it runs the LTO pipeline, which
# ends with LLVM's own LDS pass.
PIPELINES = {
    "O2": ["-O2"],
    "O2-internalized": ["-O2", "-amdgpu-internalize-symbols"],
    "LTO": ["-passes=internalize,lto<O2>", "-internalize-public-api-list=kernel*", "-amdgpu-internalize-symbols"],
}


class WrongResultError(AssertionError):
    pass


def random_options(random, program, strategy):
    dynamic = max(launch.dynamic_lds for launch in program.launches)
    return Options(
        strategy=strategy,
        super_align=random.random() < 0.85,
        whole_program=random.random() < 0.5,
        dynamic_lds=dynamic if random.random() < 0.5 else None,
        verify="none",
        # The generator's weak functions are never replaced.
        no_lds_in="*",
    )


def through(name, *arguments, text=None):
    done = subprocess.run([tool(name), "-S", *arguments], input=text, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{name} fails: {done.stderr[:500]}"
    return done.stdout


def linked(texts):
    if len(texts) == 1:
        return texts[0]
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{index}.ll") for index in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        return through("llvm-link-22", *paths)


def optimised(texts, pipeline):
    return through("opt-22", *PIPELINES[pipeline], text=linked(texts))


def is_fair_refusal(error, options):
    """The documented limits: an alias of a pin across modules, and what the strategies `kernel` and `module` need."""
    if "only an alias of an ordinary LDS variable" in str(error):
        return True
    if options.strategy == "kernel":
        return "--strategy kernel cannot lower" in str(error)
    return "but the limit of" in str(error) and (options.strategy == "module" or options.dynamic_lds is not None)


def check_program(program, options, expected=None, pipeline=None, split=None, again=False):
    """Returns the plan, or None if the options cannot serve this program.

    The output also goes through `pipeline`, if there is one, and with `again` the result of that is lowered once more.
    """
    expected = expected or program.results(Program(program.text, lowered=False))
    texts = {f"{index}.ll": text for index, text in enumerate(split or [program.text])}
    try:
        result = lower_modules(texts, options)
    except LowerError as error:
        if is_fair_refusal(error, options):
            return None
        raise
    lowered = list(result.texts.values())
    check_results(program, lowered, expected, "lowering")
    if pipeline:
        later = optimised(lowered, pipeline)
        check_results(program, later, expected, pipeline)
        if again:
            check_second_run(program, later, expected, options)
    check_stability(texts, result, options)
    return result.plan


def check_results(program, texts, expected, stage):
    try:
        compiled = Program(texts, lowered=True, check_claims=True)
        for order in ORDERS:
            if program.results(compiled, order=order) != expected:
                raise WrongResultError(f"the results differ when work-items run {order}")
    except (Fault, WrongResultError) as error:
        error.add_note(f"after {stage}")
        raise


def check_second_run(program, text, expected, options):
    """Optimised output is either completed rightly, or refused with the remedy."""
    try:
        result = lower_modules({"optimised.ll": text}, options)
    except LowerError as error:
        if "original modules together" not in str(error):
            raise
        return
    if result.texts["optimised.ll"] != text:
        check_results(program, result.texts["optimised.ll"], expected, "a second run")


def check_stability(texts, result, options):
    faults = set(faults_in(*result.texts.values()))
    if faults:
        # The generator knows where each pointer leads, and may claim attributes that the checker cannot prove.
        faults -= {fault for fault in faults_in(*texts.values()) if "attribute: " in fault}
    assert not faults, faults
    assert lower_modules(result.texts, replace(options, verify="none")).texts == result.texts, "a second run changes it"


def check_seed(seed, features=None):
    """One program under one choice of options. Half also go through opt, and a few through llc or several modules."""
    random = Random(seed)
    program = generate(random, features)
    options = random_options(random, program, random.choices(STRATEGIES, (12, 5, 2, 1))[0])
    if seed % 40 == 0:
        options = replace(options, verify="llc")
    split = program.split(random) if seed % 7 == 3 else None
    pipeline = random.choice(["O2", "O2-internalized", "LTO", "LTO"]) if seed % 2 else None
    return check_program(program, options, pipeline=pipeline, split=split, again=seed % 6 == 1)


def check_machine_code(program, texts, expected, stage):
    """Returns the counts of what was executed."""
    counts = Counter()
    try:
        code = emulator.compile_modules(texts, program.processor)
        for launch in program.launches:
            run = code.run_in_all_orders(launch.kernel, launch.arguments, launch.group, dynamic_lds=launch.dynamic_lds)
            if run.buffers[0] != expected[launch.kernel]:
                raise WrongResultError(f"the machine code of @{launch.kernel} gives other results than the IR")
            # In machine code, a spin on a flag in LDS looks like a race.
            if run.races and not program.features.spins:
                raise emulator.Race(f"@{launch.kernel} has races: {run.races}")
            counts += run.counts
    except (emulator.Fault, WrongResultError) as error:
        error.add_note(f"after {stage}")
        raise
    return counts


def check_machine_seed(seed):
    """Holds the machine code of one program to the results of its original IR, and returns what that exercised.

    An even seed gives a program that LLVM can lower, which also runs as llc alone compiles it. Half of those are
    optimised first, as in a real build. Each program runs after lowering, and again after one of the pipelines.
    """
    random = Random(seed)
    program = generate(random, None if seed % 2 else LLVM_CAN_LOWER, emulator.PROCESSORS)
    options = random_options(random, program, random.choices(STRATEGIES, (12, 5, 2, 1))[0])
    expected = program.results(Program(program.text, lowered=False))
    seen = set() if seed % 2 else {verdict_on_llc(program, expected)}
    texts = program.split(random) if seed % 7 == 3 else [program.text]
    # In one module of several, opt may delete a function that only `!callees` names, and take the call for unreachable.
    if seed % 4 == 2 and len(texts) == 1:
        texts = [optimised(texts, "O2")]
    try:
        result = lower_modules({f"{index}.ll": text for index, text in enumerate(texts)}, options)
    except LowerError as error:
        if is_fair_refusal(error, options):
            return seen | features_of(None)
        raise
    lowered, pipeline = list(result.texts.values()), random.choice(["O2", *PIPELINES])
    counts = check_machine_code(program, lowered, expected, "lowering")
    check_machine_code(program, [optimised(lowered, pipeline)], expected, pipeline)
    return seen | features_of(result.plan) | counts.keys() & {"direct loads", "flat to lds", "barriers"}


def check_remapped_seed(seed, as_machine_code=False):
    """One program under random remaps, after lowering and again after a pipeline. Returns what that exercised."""
    random = Random(seed)
    program = generate(random, None, emulator.PROCESSORS) if as_machine_code else generate(random)
    options = random_options(random, program, random.choice(STRATEGIES[:2]))
    texts = program.split(random) if seed % 7 == 3 else [program.text]
    relaid = [with_random_remaps(random, text, options, len(texts) == 1) for text in texts]
    seen = {type(remap).__name__.lower() for _, remaps in relaid for remap in remaps.values()}
    if not seen:
        return {"nothing to remap"}
    expected = program.results(Program(program.text, lowered=False))
    try:
        result = lower_modules({f"{index}.ll": text for index, (text, _) in enumerate(relaid)}, options)
    except LowerError as error:
        # Unlike `--relayout`, a forced padding heeds no budget.
        if is_fair_refusal(error, options) or "but the limit of" in str(error):
            return features_of(None)
        raise
    lowered, pipeline = list(result.texts.values()), random.choice(["O2", *PIPELINES])
    check = check_machine_code if as_machine_code else check_results
    check(program, lowered, expected, "lowering")
    check(program, [optimised(lowered, pipeline)], expected, pipeline)
    signs = {"copied callee": ".relaid", "merged pointer": "%lds.offset", "split vector": "%lds.element"}
    return seen | features_of(result.plan) | {what for what, sign in signs.items() if sign in "".join(lowered)}


def verdict_on_llc(program, expected):
    """LLVM's own faults, such as lost waits, are no failure of ours."""
    try:
        check_machine_code(program, [program.text], expected, "llc alone")
    except emulator.Unsupported:
        raise
    except (emulator.Fault, WrongResultError):
        return "wrong with llc alone"
    return "right with llc alone"


def features_of(plan):
    """What a plan exercises, so that a run can show that it was not idle."""
    if plan is None:
        return {"refused"}
    found = {"lowered"}
    for kernel in plan.kernels:
        found.update(placement.addressing for placement in kernel.placements)
        found.update("shared bytes" for placement in kernel.placements if placement.shares_with)
        found.update("callee slice" for one in kernel.placements if one.function not in ("", kernel.name))
        found.update("inserted barrier" for _ in kernel.inserted_barriers)
    return found


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.properties")
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int)
    parser.add_argument("--machine", action="store_true", help="run machine code in the emulator")
    parser.add_argument("--remap", action="store_true", help="force random paddings and swizzles")
    given, seen = parser.parse_args(), Counter()
    for seed in range(given.first, given.first + given.count):
        try:
            if given.remap:
                seen.update(check_remapped_seed(seed, given.machine))
            else:
                seen.update(check_machine_seed(seed) if given.machine else features_of(check_seed(seed)))
        except Exception:
            seen["FAILED"] += 1
            print(f"seed {seed}: {traceback.format_exc(limit=-2)}", flush=True)
    print(", ".join(f"{name} {number}" for name, number in sorted(seen.items())))
    return int(bool(seen["FAILED"]))


if __name__ == "__main__":
    sys.exit(main())
