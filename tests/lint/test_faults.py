"""Faults that people really make, each beside its mended twin.

In each file of `kernels/`, a line `// FINDS KERNEL: RULE...` lists all that lint must find in a kernel. A kernel
without such a line must get no finding.
"""

import re
import subprocess
from functools import cache
from pathlib import Path

import pytest

import ldslower
from ldslower import Options
from ldslower.lint import verdicts
from ldslower.lint.examine import Examiner
from ldslower.lint.selection import Selection
from ldslower.simulate.launch import Launch
from tests.simulate.proving import cause_of
from tests.tools import shared, tool

SOURCES = Path(__file__).with_name("kernels")


@cache
def built(name):
    """The IR, and the options that state its launch."""
    source = SOURCES / f"{name}.hip"
    processor, level, items = re.search(r"// BUILD: (\w+) (-O\d), groups of (\d+)", source.read_text()).groups()
    flags = ["--cuda-device-only", f"--offload-arch={processor}", "-nogpuinc", "-nogpulib", level, "-gline-tables-only"]
    text = subprocess.check_output([tool("clang-22"), *flags, "-S", "-emit-llvm", "-o", "-", source], text=True)
    return text, Options(launch={"*": (int(items), 1, 1)})


@cache
def findings_in(name):
    return ldslower.diagnose(*built(name))


@pytest.mark.parametrize("name", sorted(path.stem for path in SOURCES.glob("*.hip")))
def test_no_kernel_with_a_race_is_proved(name):
    text, options = built(name)
    for kernel in {finding.kernel for finding in findings_in(name) if finding.rule in verdicts.RULES}:
        assert cause_of(text, options.launches[0][1], None, kernel=kernel), kernel


@pytest.mark.parametrize("name", sorted(path.stem for path in SOURCES.glob("*.hip")))
def test_each_kernel_gets_its_findings_and_no_other(name):
    listed = re.findall(r"// FINDS (\w+): (.*)", (SOURCES / f"{name}.hip").read_text())
    expected = {(kernel, rule) for kernel, rules in listed for rule in rules.split()}
    assert {(finding.kernel, finding.rule) for finding in findings_in(name)} == expected


@pytest.mark.parametrize(
    ("name", "kernel", "rule", "facts"),
    [
        ("direct-load-crosses-barrier", "faulty", "missing-wait", r"'second'.*vmcnt\(1\).* 0$"),
        ("counted-waits", "m0_weak_wait", "missing-wait", r"vmcnt\(2\).* 1$"),
        ("counted-waits", "second_result_too_early", "missing-wait", r"lgkmcnt\(1\).* 0$"),
        ("barrier-in-half-of-the-group", "faulty", "race", "more barriers"),
        ("near-misses", "no_trip_no_barrier", "race", " = 0"),
    ],
)
def test_the_advice_fits_the_fault(name, kernel, rule, facts):
    (finding,) = (finding for finding in findings_in(name) if (finding.kernel, finding.rule) == (kernel, rule))
    assert re.search(facts, finding.message)


def test_both_barriers_that_put_the_waves_out_of_step_are_named():
    assert [finding.rule for finding in findings_in("barrier-in-half-of-the-group")].count("divergent-barrier") == 2


@pytest.mark.parametrize(
    ("name", "advice"),
    [("right", None), ("weak-wait", r"wait_group\(2\).* 1$"), ("no-wait", "wait_group"), ("one-buffer", r"\(1\).* 0$")],
)
def test_the_asynchronous_copies_of_triton(name, advice):
    text = shared(f"faults/lint/triton-async-{name}.ll").read_text()
    findings = ldslower.diagnose(text, Options(launch={"*": (256, 1, 1)}, dynamic_lds=16384))
    assert {finding.rule for finding in findings} == ({"missing-wait"} if advice else set())
    assert all(re.search(advice, finding.message) for finding in findings)


KERNEL = """
target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [256 x i32] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %io) "amdgpu-flat-work-group-size"="128,128" {{
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %t
  %far = getelementptr i32, ptr addrspace(3) %own, i32 128
  %u = xor i32 %t, 127
  %other = getelementptr i32, ptr addrspace(3) @tile, i32 %u
  {}
  ret void
}}
"""
SYNC = 'fence syncscope("workgroup") release\n{}\nfence syncscope("workgroup") acquire'.format(
    "call void @llvm.amdgcn.s.barrier()"
)
COPY = "call void @llvm.amdgcn.{}(ptr addrspace(1) %io, ptr addrspace(3) {}, i32 0, i32 0)"
STEPS = {
    "load": COPY.format("global.load.async.lds", "%own, i32 4"),
    "next": COPY.format("load.async.to.lds.p1", "%far, i32 4"),
    "direct": COPY.format("global.load.lds", "%own, i32 4"),
    "in": COPY.format("global.load.async.to.lds.b32", "%own"),
    "out": COPY.format("global.store.async.from.lds.b32", "%own"),
    "rows": "call void @ldslower.copy.a(ptr addrspace(3) @tile, ptr addrspace(1) %io, i64 4, "
    "i64 {}, i64 32, i64 64, i64 32, i64 1, i64 1)",
    "mark": "call void @llvm.amdgcn.asyncmark()",
    "marks": "call void @llvm.amdgcn.wait.asyncmark(i16 {})",
    "asynccnt": "call void @llvm.amdgcn.s.wait.asynccnt(i16 {})",
    "drain": "call void @llvm.amdgcn.s.waitcnt(i32 0)",
    "bare": "call void @llvm.amdgcn.s.barrier()",
    "sync": SYNC,
    "read": "%x = load i32, ptr addrspace(3) %other\nstore i32 %x, ptr addrspace(1) %io",
    "write": "store i32 %t, ptr addrspace(3) %own",
}


@pytest.mark.parametrize(
    ("processor", "steps", "rule"),
    [
        ("gfx950", "load mark next mark marks:1 sync read", None),
        ("gfx950", "load mark next mark marks:2 sync read", "missing-wait"),
        ("gfx950", "load next mark marks:1 sync read", "missing-wait"),
        ("gfx950", "mark load marks:0 sync read", "missing-wait"),
        ("gfx950", "load mark sync marks:0 read", "missing-wait"),
        ("gfx950", "load mark marks:0 read", "race"),
        ("gfx950", "load drain sync read", None),
        ("gfx950", "load write", "missing-wait"),
        ("gfx942", "direct bare read", "missing-wait"),
        ("gfx908", "direct bare read", None),
        ("gfx1250", "in asynccnt:0 sync read", None),
        ("gfx1250", "in sync read", "missing-wait"),
        ("gfx1250", "in mark marks:0 sync read", None),
        ("gfx1250", "write out write", "missing-wait"),
        ("gfx1250", "write out asynccnt:0 write", None),
        ("gfx942", "rows:4 read", None),
        ("gfx942", "rows:3 read", "uninitialized-read"),
        ("gfx942", "rows:9 read", "out-of-bounds"),
    ],
)
def test_what_ends_each_kind_of_copy(processor, steps, rule):
    lines = (STEPS[name].format(number) for name, _, number in (step.partition(":") for step in steps.split()))
    findings = ldslower.diagnose(KERNEL.format("\n".join(lines)), Options(mcpu=processor))
    assert [finding.rule for finding in findings] == [rule] * bool(rule)


@pytest.mark.parametrize(("grid", "rules"), [(None, []), ((2, 1, 1), []), ((3, 1, 1), ["out-of-bounds"])])
def test_the_global_id_is_judged_in_the_last_group_of_a_known_grid(grid, rules):
    lines = (
        "%group = call i32 @llvm.amdgcn.workgroup.id.x()",
        "%placed = getelementptr [128 x i32], ptr addrspace(3) %own, i32 %group",
        "store i32 %t, ptr addrspace(3) %placed",
    )
    examiner = Examiner(KERNEL.format("\n".join(lines)), "k.ll", Options())
    diagnosis = examiner.examine(Selection(), {"k": [Launch((128, 1, 1), grid)]})
    assert [finding.rule for finding in diagnosis.findings] == rules


def test_a_race_at_an_address_from_data_is_only_a_warning():
    assert {finding.is_error for finding in findings_in("addresses-from-data")} == {False}


@pytest.mark.parametrize(("stored", "rules"), [("%old", []), ("%new", ["race"])])
def test_putting_back_what_was_read_is_no_race(stored, rules):
    lines = (
        STEPS["write"],
        SYNC,
        "%old = load i32, ptr addrspace(3) @tile",
        "%new = add i32 %old, 1",
        f"store i32 {stored}, ptr addrspace(3) @tile",
    )
    assert [finding.rule for finding in ldslower.diagnose(KERNEL.format("\n".join(lines)))] == rules


def test_a_kernel_that_indexes_by_y_alone_is_guessed_to_be_a_column():
    lines = (
        "%y = call i32 @llvm.amdgcn.workitem.id.y()",
        "%row = getelementptr i32, ptr addrspace(3) @tile, i32 %y",
        "store i32 %t, ptr addrspace(3) %row",
    )
    diagnosis = Examiner(KERNEL.format("\n".join(lines)), "k.ll", Options()).examine(Selection())
    assert ([kernel.launch for kernel in diagnosis.kernels], diagnosis.findings) == ([(1, 128, 1)], ())


def test_a_race_that_a_fitting_argument_avoids_is_only_a_warning():
    findings = findings_in("arguments-that-fit-the-group")
    assert {one.kernel: one.is_error for one in findings} == {"rotation_lacks_a_barrier": False, "halves_collide": True}


def test_a_kernel_from_a_macro_has_its_findings_on_its_own_line():
    assert [one.source_line for one in findings_in("made-by-macros")] == ["SHIFT(by_one, 1)", "SHIFT(by_two, 2)"]
