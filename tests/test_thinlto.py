"""Lowered modules link with the real lld under ThinLTO, and the IR that lld optimised computes what the input did.

For a longer run of the generated programs: LDSLOWER_THINLTO_SEEDS=300 pytest tests/test_thinlto.py -k generated
"""

import os
import re
import subprocess
from dataclasses import dataclass
from random import Random

import pytest

from ldslower import LowerError, Options, lower_modules
from tests.generator import Features, generate
from tests.harness import Program
from tests.tools import HIP_LINK_FLAGS, ROOT, tool

STRATEGIES = ["auto", "table", "module"]
SEEDS = int(os.environ.get("LDSLOWER_THINLTO_SEEDS", "12"))
NAME = r'@([-\w.$]+|"[^"]*")'


def run(name, *arguments, **options):
    done = subprocess.run([tool(name), *map(str, arguments)], capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stderr
    return done


def case(name):
    return {path.name: path.read_text() for path in sorted((ROOT / "tests/modules").glob(f"{name}.*"))}


def trapping(code_object):
    parts = re.split(r"\n[0-9a-f]+ <(.*)>:\n", run("llvm-objdump-22", "-d", code_object).stdout)
    return {name for name, code in zip(parts[1::2], parts[2::2], strict=True) if "s_trap" in code}


def frames(code_object):
    notes = run("llvm-readelf-22", "--notes", code_object).stdout
    found = re.findall(r"\.group_segment_fixed_size: (\d+).*?\.symbol: +(\S+)\.kd", notes, re.DOTALL)
    return {name: int(size) for size, name in found}


@dataclass
class Linked:
    warnings: str
    texts: list  # each module as lld optimised it
    traps: list  # for each module, the functions whose machine code has a trap
    frames: dict

    def reachable_traps(self):
        """Follows every mention from the kernels, and so every call, direct or not."""
        pattern = re.compile(rf"^(?:define [^@]*{NAME}(.*?)^}}|{NAME} = (?!external )([^\n]*))", re.M | re.S)
        modules = [{one[1] or one[3]: one[0] for one in pattern.finditer(text)} for text in self.texts]
        pending = [
            (index, name)
            for index, module in enumerate(modules)
            for name, text in module.items()
            if " amdgpu_kernel " in text
        ]
        assert pending
        seen = set(pending)
        for index, name in pending:
            for other in re.findall(NAME, modules[index][name]):
                homes = [index] if other in modules[index] else range(len(modules))
                fresh = {(home, other) for home in homes if other in modules[home]} - seen
                seen |= fresh
                pending += fresh
        return {name for index, name in seen if name.strip('"') in self.traps[index]}


def link(texts, folder, processor="gfx90a", hip=False):
    folder.mkdir(parents=True, exist_ok=True)
    objects = [f"{name}.o" for name in texts]
    for name, text in zip(objects, texts.values(), strict=True):
        # ThinLTO tells internal names apart by the name of their source file.
        (folder / f"{name}.ll").write_text(text)
        run("opt-22", "--thinlto-bc", f"{name}.ll", "-o", name, cwd=folder)
    flags = ["-shared", "--no-undefined", "--save-temps", "--thinlto-jobs=1", f"--plugin-opt=mcpu={processor}"]
    done = run("ld.lld-22", *flags, *(HIP_LINK_FLAGS if hip else []), *objects, "-o", "linked", cwd=folder)
    optimised = [run("opt-22", "-S", f"{name}.5.precodegen.bc", cwd=folder).stdout for name in objects]
    traps = [trapping(folder / f"linked.lto.{name}") for name in objects]
    return Linked(done.stderr, optimised, traps, frames(folder / "linked"))


def lower_and_link(texts, folder, processor="gfx90a", hip=False, **options):
    result = lower_modules(texts, Options(mcpu=processor, whole_program=True, verify="none", **options))
    # LDS or not, LLVM 22 deletes a call whose !callees names only copies that lose the link.
    lowered = {name: re.sub(r", !callees !\d+", "", text) for name, text in result.texts.items()}
    linked = link(lowered, folder, processor, hip)
    assert linked.warnings == ""
    assert linked.reachable_traps() == set()
    for kernel in result.plan.kernels:
        assert linked.frames[kernel.name] == kernel.size or not kernel.is_exact
    return linked


def stored_by_kernel(linked, argument):
    stores = []
    Program(linked.texts, lowered=True).run("k", [argument], stores=stores)
    return [store.address for store in stores]


def test_without_lowering_a_callee_that_owns_lds_traps(tmp_path):
    linked = link(case("thin-callee-owns-lds"), tmp_path)
    assert linked.reachable_traps() == {"reduce"}
    assert "local memory global used by non-kernel function" in linked.warnings


@pytest.mark.parametrize("hip", [False, True])
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_callee_owns_lds(tmp_path, strategy, hip):
    linked = lower_and_link(case("thin-callee-owns-lds"), tmp_path, hip=hip, strategy=strategy)
    assert linked.frames == {"k": 320}
    (mine, first), (_, last) = stored_by_kernel(linked, 0), stored_by_kernel(linked, 63)
    assert last == first + 252
    assert mine + 64 <= first or first + 256 <= mine


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_function_table_shares_state(tmp_path, strategy):
    linked = lower_and_link(case("thin-function-table-shared-state"), tmp_path, strategy=strategy)
    assert linked.frames == {"k": 1088}
    (state, state_again), (_, second_of_stage) = stored_by_kernel(linked, 0), stored_by_kernel(linked, 1)
    stage = second_of_stage - 4
    assert state == state_again
    assert state + 64 <= stage or stage + 1024 <= state


@pytest.mark.parametrize("hip", [False, True])
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_function_that_no_kernel_reaches(tmp_path, strategy, hip):
    linked = lower_and_link(case("function-no-kernel-reaches"), tmp_path, hip=hip, strategy=strategy)
    assert linked.frames == {"k": 16}
    assert stored_by_kernel(linked, 3) == [12]


@pytest.mark.parametrize("hip", [False, True])
@pytest.mark.parametrize("seed", range(SEEDS))
def test_generated_programs(tmp_path, seed, hip):
    # With HIP's flags, LLVM 22 breaks function pointers across modules, LDS or not. It also fails to link the weak
    # callees of spins, and the constant that direct-to-LDS loads read.
    program = generate(Random(seed), Features(function_pointers=not hip, spins=not hip, direct_loads=not hip))
    texts = {f"part{index}": text for index, text in enumerate(program.split(Random(seed)))}
    strategy = STRATEGIES[seed % len(STRATEGIES)]
    try:
        linked = lower_and_link(texts, tmp_path, program.processor, hip, strategy=strategy)
    except LowerError as error:
        if "only an alias of an ordinary LDS variable" not in str(error):
            raise
        pytest.skip("an alias of a pin is used where the pin is unknown, which is refused")
    expected, compiled = program.results(Program(program.text)), Program(linked.texts, lowered=True)
    for order in ("forwards", "backwards"):
        assert program.results(compiled, order=order) == expected
