"""Lint in several processes, and the work that it does on modules that grow."""

import os
import subprocess
import sys
from collections import Counter

import pytest
from click.testing import CliRunner

from benchmarks.synthetic import live_together, one_library
from ldslower import Options, diagnose
from ldslower.cli import main
from ldslower.ir.debuginfo import Locator
from ldslower.lint import spreading
from ldslower.lint.examine import Examiner
from ldslower.lint.selection import Selection
from ldslower.relayout.search import RemapSearch
from ldslower.simulate.proof.phases import Comparer
from ldslower.toolchain import cores, parallel
from tests.tools import ROOT, tool

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks, and shows an affinity mask")

TRANSPOSING = """
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr inbounds [32 x i32], ptr addrspace(3) @{0}, i32 %id
  store i32 %id, ptr addrspace(3) %p, align 4
  ret void
"""


@pytest.fixture(autouse=True)
def small_kernels_and_three_cores(monkeypatch):
    monkeypatch.setattr(spreading, "LEAST_CHARACTERS", 1)
    monkeypatch.setattr(cores, "_limit", None)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 2}, raising=False)


def transposing(variables):
    """A kernel with a bank conflict for each of these names."""
    lines = ['target triple = "amdgcn-amd-amdhsa"']
    lines += (f"@{name} = internal addrspace(3) global [64 x [32 x i32]] poison" for name in sorted(set(variables)))
    for index, name in enumerate(variables):
        lines.append(f"define amdgpu_kernel void @k{index}() #0 {{{TRANSPOSING.format(name)}}}")
    return "\n".join([*lines, 'attributes #0 = { "amdgpu-flat-work-group-size"="64,64" "target-cpu"="gfx942" }'])


def examined(text, may_fork):
    return Examiner(text, "m.ll", Options()).examine(Selection.of((), ()), may_fork=may_fork)


def processes_used(monkeypatch, kernels):
    """The number for each time that it forks."""
    used = []
    monkeypatch.setattr(parallel, "run_forked", lambda work, jobs, count: used.append(count) or list(map(work, jobs)))
    assert spreading.spread(str, range(kernels), [1] * kernels) == list(map(str, range(kernels)))
    return used


def counting(monkeypatch, owner, name):
    """Counts the calls of a method by their first argument."""
    calls, method = Counter(), getattr(owner, name)

    def counted(self, first, *rest):
        calls[first] += 1
        return method(self, first, *rest)

    monkeypatch.setattr(owner, name, counted)
    return calls


def compiled(level):
    """Many kernels, with findings of most rules."""
    flags = ["-cl-std=CL2.0", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib", "-w", "-g", level]
    command = [tool("clang-22"), *flags, "-S", "-emit-llvm", "-o", "-", str(ROOT / "tests/ir/lint/kernels.cl")]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_the_diagnosis_is_the_same_in_any_number_of_processes(level):
    text = compiled(level)
    alone = examined(text, may_fork=False)
    assert alone.findings
    assert examined(text, may_fork=True) == alone


def test_the_output_is_the_same_with_any_number_of_jobs(tmp_path):
    paths = [tmp_path / "small.ll", tmp_path / "large.ll"]
    paths[0].write_text(transposing("a"))
    paths[1].write_text(compiled("-O2"))
    alone, spread = (CliRunner().invoke(main, ["lint", jobs, *map(str, paths)]).output for jobs in ("-j1", "-j3"))
    assert "small.ll" in alone
    assert spread == alone


def test_kernels_that_share_a_variable_are_searched_by_the_parent_in_their_order(monkeypatch):
    text = transposing("abacdaea")
    alone = examined(text, may_fork=False)
    searched = counting(monkeypatch, RemapSearch, "would_remap")
    assert examined(text, may_fork=True) == alone
    sharing = ["k0", "k2", "k5", "k7"]
    assert [one.kernel.name for one in searched if one.kernel.name in sharing] == sharing
    assert ["--relayout can mend it" in finding.message for finding in alone.findings] == [True] * 8


def test_no_more_processes_are_used_than_are_allowed_or_needed(monkeypatch):
    assert [processes_used(monkeypatch, kernels) for kernels in (1, 2, 8)] == [[], [2], [3]]
    cores.limit_to(2)
    assert processes_used(monkeypatch, 8) == [2]
    cores.limit_to(1)
    assert processes_used(monkeypatch, 8) == []
    cores.limit_to(None)
    monkeypatch.setattr(spreading, "LEAST_CHARACTERS", 100)
    assert processes_used(monkeypatch, 8) == []


def borrowing(most):
    with cores.borrowed(most) as first, cores.borrowed(most) as second:
        return first, second


def test_a_worker_borrows_only_the_cores_that_its_pool_leaves_idle(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(6)), raising=False)
    (first, second), _ = parallel.run_all(borrowing, [3, 0], 2, "")
    # The other job frees a fifth core when it ends.
    assert first == 3 and second in (1, 2)


def test_the_prover_compares_no_two_variables(monkeypatch):
    compared = counting(monkeypatch, Comparer, "_may_race")
    text = live_together(50).replace("i32 %i\n", "i32 0\n")
    options = Options(assume_launch={"*": 256})
    (kernel,) = Examiner(text, "m.ll", options).examine(Selection.of((), ())).kernels
    assert kernel.races == "proved"
    assert compared.total() <= 100


def test_a_library_is_located_once_for_all_kernels(monkeypatch):
    located = counting(monkeypatch, Locator, "position")
    text = one_library(10).replace("i32 %i\n  store", "i32 8\n  store")
    assert len(diagnose(text, select="out-of-bounds")) == 100
    assert set(located.values()) == {1}


def test_a_remap_is_chosen_once_for_all_kernels_that_share_the_variable(monkeypatch):
    chosen = counting(monkeypatch, RemapSearch, "choose")
    assert len(diagnose(transposing("aaaa"))) == 4
    assert chosen.total() == 1
