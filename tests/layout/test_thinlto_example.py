"""examples/thinlto builds with Ninja. Its library traps without ldslower, and works with it."""

import os
import shutil
import struct
import sys
from pathlib import Path

import pytest

from tests.harness import Program
from tests.layout.linking import frames, run, trapping
from tests.tools import ROOT, tool

NUMBERS = [(index * 37) % 23 - 9 for index in range(256)]


def ninja(root, *targets):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command = "-f", "examples/thinlto/build.ninja", "-j", 2, *(f"build/thinlto/{target}" for target in targets)
    return run("ninja", *command, cwd=root, env=os.environ | {"PATH": path}).stdout


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    for name in ("clang-22", "opt-22", "ld.lld-22"):
        tool(name)
    folder = tmp_path_factory.mktemp("example")
    shutil.copytree(ROOT / "examples/thinlto", folder / "examples/thinlto")
    assert "warning" not in ninja(folder, "example.hsaco", "lowered.hsaco")
    return folder


def test_the_library_traps_without_ldslower(root):
    assert "local memory global used by non-kernel function" in ninja(root, "plain.hsaco")
    assert trapping(root / "build/thinlto/plain.hsaco") == {"group_sum", "sum_before"}


@pytest.mark.parametrize("name", ["example.hsaco", "lowered.hsaco"])
def test_nothing_traps_with_it(root, name):
    assert trapping(root / "build/thinlto" / name) == set()
    assert frames(root / "build/thinlto" / name) == {"centre": 1024, "compact": 3072}


def test_the_modules_are_thin_before_and_after(root):
    for name in ("scan.bc", "lowered/scan.o"):
        assert "<GLOBALVAL_SUMMARY_BLOCK" in run("llvm-bcanalyzer-22", "-dump", root / "build/thinlto" / name).stdout


def test_the_lowered_kernels_do_their_work(root):
    program = Program(run("opt-22", "-S", path).stdout for path in sorted(root.glob("build/thinlto/lowered/*.o")))

    def result(kernel):
        (output,) = program.run_in_all_orders(kernel, [struct.pack("256i", *NUMBERS)], (256, 1, 1))
        return list(struct.unpack("256i", output))

    kept = [number for number in NUMBERS if number > 0]
    assert result("centre") == [number - sum(NUMBERS) // 256 for number in NUMBERS]
    assert result("compact") == kept + [0] * (256 - len(kept))


def test_an_edit_lowers_only_the_edited_module_again(root):
    assert "no work to do" in ninja(root)
    source = root / "examples/thinlto/scan.hip"
    source.write_text(source.read_text().replace("return sum - value", "return id ? sum - value : 0"))
    applied = [line for line in ninja(root).splitlines() if "ldslower apply" in line]
    assert len(applied) == 1 and "scan.bc" in applied[0]
