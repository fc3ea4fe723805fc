"""The verdict on races, wherever it is shown or fails something. tests/simulate has the prover's own tests."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from ldslower import Options
from ldslower.cli import main
from ldslower.errors import LowerError
from ldslower.lint.examine import Examiner
from ldslower.lint.selection import Selection
from ldslower.simulate.launch import Launch
from ldslower.testing import lowering
from ldslower.testing.fixture import Fixture

KERNEL = """target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [128 x i32] poison
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) "target-cpu"="gfx90a" {{
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %far = xor i32 %t, 64
  %mine = getelementptr i32, ptr addrspace(3) @tile, i32 %t
  %yours = getelementptr i32, ptr addrspace(3) @tile, i32 %far
  store i32 %t, ptr addrspace(3) %mine
  %is_rare = icmp eq i32 %n, 12345
  br i1 {}, label %on, label %wait
wait:
  fence release
  call void @llvm.amdgcn.s.barrier()
  fence acquire
  br label %on
on:
  %value = load i32, ptr addrspace(3) %yours
  store i32 %value, ptr addrspace(1) %out
  ret void
}}
"""
TEXTS = {"proved": KERNEL.format("false"), "found": KERNEL.format("true"), "undecided": KERNEL.format("%is_rare")}


@pytest.fixture(autouse=True)
def modules(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for verdict, text in TEXTS.items():
        Path(f"{verdict}.ll").write_text(text)


def run(*arguments):
    return CliRunner().invoke(main, [*arguments, "--assume-launch=k=128"])


def test_each_kernel_has_a_verdict_and_the_text_sums_them_up():
    result = run("lint", "proved.ll", "found.ll", "undecided.ll", "--format=json", "-j1", "-v")
    kernels = json.loads(result.stdout)["kernels"]
    assert [kernel["races"] for kernel in kernels] == list(TEXTS)
    assert [place["line"] for place in kernels[2]["doubt"]["places"]] == [17, 8]
    assert "3 kernels: 1 proved free of LDS races, 1 with a race, 1 undecided" in result.stderr
    assert "undecided.ll:17 and undecided.ll:8" in result.stderr


def test_a_proof_can_be_required():
    assert [run("lint", f"{name}.ll").exit_code for name in TEXTS] == [0, 1, 0]
    results = [run("lint", f"{name}.ll", "--require-proof") for name in TEXTS]
    assert [result.exit_code for result in results] == [0, 1, 1]
    assert [result.stdout.count(": error: ") for result in results] == [0, 1, 1]
    assert run("lint", "undecided.ll", "--require-proof", "--ignore=k=race").exit_code == 0
    sarif = json.loads(run("lint", "undecided.ll", "--require-proof", "--format=sarif").stdout)["runs"][0]
    assert sarif["results"][0]["ruleId"] in [rule["id"] for rule in sarif["tool"]["driver"]["rules"]]


def test_a_known_race_is_no_proof():
    assert run("lint", "found.ll", "--baseline=known.json", "--update-baseline").exit_code == 0
    assert run("lint", "found.ll", "--baseline=known.json", "--require-proof").exit_code == 1


@pytest.mark.parametrize(("other", "cause"), [(Launch(), "launch"), (Launch((128, 2, 1)), "overlap")])
def test_every_launch_must_be_known_and_proved(other, cause):
    text = TEXTS["proved"].replace("store i32 %t, ptr addrspace(3) %mine", "store i32 %far, ptr addrspace(3) %mine")
    examiner, selection = Examiner(text, "k.ll", Options()), Selection.of((), ())
    assert [one.races for one in examiner.examine(selection, {"k": [Launch((128, 1, 1))]}).kernels] == ["proved"]
    kernels = examiner.examine(selection, {"k": [Launch((128, 1, 1)), other]}).kernels
    assert [(one.races, one.doubt.cause) for one in kernels] == [("undecided", cause)] * 2


def test_the_report_has_the_verdict_and_the_findings():
    races = [json.loads(run("report", f"{name}.ll", "--format=json").stdout)["kernels"][0]["races"] for name in TEXTS]
    assert [one["verdict"] for one in races] == list(TEXTS)
    assert [[finding["rule"] for finding in one["findings"]] for one in races] == [[], ["race"], []]
    for form in ("text", "html"):
        assert "[race]" in run("report", "found.ll", f"--format={form}").stdout
        assert "proved free" in run("report", "proved.ll", f"--format={form}").stdout


def test_a_fixture_that_loses_its_proof_fails():
    def test(verdict, *options, is_update=False):
        Path("k.ll").write_text(TEXTS[verdict])
        return lowering.run(Fixture.read(Path("k.ll")), ["--launch=k=128", *options], is_update)

    test("undecided", is_update=True)
    assert "newly proved" in test("proved", "--require-proof")
    with pytest.raises(LowerError, match="not proved"):
        test("undecided", "--require-proof")
    test("proved", is_update=True)
    for verdict in ("found", "undecided"):
        with pytest.raises(LowerError, match="was proved"):
            test(verdict)


@pytest.mark.parametrize(("callee", "races"), [("%code", ["undecided"]), ("@elsewhere", ["undecided"]), ("@abort", [])])
def test_a_kernel_whose_lds_may_be_out_of_sight_has_a_verdict(callee, races):
    text = f"""target triple = "amdgcn-amd-amdhsa"
declare void @elsewhere()
declare void @abort()
define amdgpu_kernel void @k(ptr %code) {{
  call void {callee}()
  ret void
}}"""
    diagnosis = Examiner(text, "k.ll", Options()).examine(Selection(), {"k": [Launch((128, 1, 1))]})
    assert [one.races for one in diagnosis.kernels] == races
