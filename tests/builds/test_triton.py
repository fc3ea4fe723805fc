"""Triton's cache, its listener and the plugin. The first tests read a stored entry, and the others run Triton."""

import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

import ldslower
from ldslower.cli import main
from ldslower.formats.ttgir import Names
from ldslower.testing import lowering
from ldslower.testing.fixture import Fixture
from tests.manual import blocks
from tests.testing.projects import configure, run_pytest
from tests.tools import ROOT

KERNELS = ROOT / "tests" / "sources" / "triton_kernels.py"


def command(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def document(*arguments):
    return json.loads(command(*arguments, "--format=json", "-j1").stdout)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture
def entry(tmp_path):
    return shutil.copytree(ROOT / "tests" / "modules" / "triton", tmp_path / "cache" / "HASH")


def test_a_module_is_judged_at_the_launch_beside_it(entry):
    (kernel,) = document("lint", entry / "softmax.llir")["kernels"]
    assert (kernel["launch"], kernel["is_guess"]) == ([512, 1, 1], False)
    assert command("lint", entry.parent).exit_code == 0
    edit(entry / "softmax.json", '"shared": 32', '"shared": 16')
    assert {one["rule"] for one in document("lint", entry.parent)["findings"]} == {"out-of-bounds"}
    assert command("lint", entry.parent, "--dynamic-lds=32").exit_code == 0
    assert "contradicts" in command("lint", entry / "softmax.llir", "--launch=softmax=64").stderr


def test_a_report_has_the_registers_of_tritons_assembly(entry):
    """LLVM 22 cannot even parse this module."""
    for arguments in (entry / "softmax.llir",), ("--each", entry.parent):
        (kernel,) = document("report", *arguments)["kernels"]
        assert (kernel["llc_output"]["vgprs"], kernel["dynamic_size"], kernel["work_items"]) == (24, 32, 512)
    assert not re.search("llc's|global_smem", command("report", entry / "softmax.llir").stdout)
    (entry / "softmax.amdgcn").unlink()
    report = document("report", entry / "softmax.llir")
    assert report["kernels"][0]["llc_output"] is None and ".amdgcn" in report["notes"][-1]


@pytest.mark.parametrize("arguments", [("lint",), ("report", "--each")])
def test_a_configuration_that_is_too_large_fails_only_if_none_fits(entry, arguments):
    large = shutil.copytree(entry, entry.with_name("LARGE"))
    edit(large / "softmax.json", '"shared": 32', '"shared": 70000')
    result = command(*arguments, entry.parent, "-j1")
    assert result.exit_code == 0 and "another configuration" in result.stdout
    assert (
        command(*arguments, large).exit_code == command(*arguments, large / "softmax.llir", entry, "-j1").exit_code == 1
    )


def test_other_entries_of_a_cache_do_not_keep_a_kernel_out(entry):
    edit(shutil.copytree(entry, entry.with_name("NVIDIA")) / "softmax.json", '"hip"', '"cuda"')
    shutil.copytree(entry, entry.with_name("BUSY") / "tmp.pid_1_2")
    assert [kernel["module"] for kernel in document("lint", entry.parent)["kernels"]] == [str(entry / "softmax.llir")]
    edit(shutil.copytree(entry, entry.with_name("DAMAGED")) / "softmax.json", "}", "")
    for arguments in ("lint",), ("report", "--each"):
        result = command(*arguments, entry.parent, "--format=json", "-j1")
        assert (result.exit_code, len(json.loads(result.stdout)["kernels"])) == (1, 1)
        assert re.search(r"DAMAGED.*softmax\.json", result.stderr)


@pytest.mark.parametrize("arguments", [("lint",), ("report", "--each"), ("report",)])
def test_an_empty_folder_is_no_clean_result(arguments, tmp_path):
    result = command(*arguments, tmp_path)
    assert (result.exit_code, result.stdout) == (1, "") and "error" in result.stderr


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("softmax.json", '"shared": 32', '"shared": 64', r"dynamic +32 -> 64 +\(worse\)"),
        ("softmax.amdgcn", "ScratchSize: 0", "ScratchSize: 8", r"scratch +0 -> 8 +\(worse\)"),
    ],
)
def test_a_baseline_guards_what_triton_wrote(entry, file, old, new, message):
    fixture = Fixture.read(entry / "softmax.llir")
    lowering.run(fixture, [], is_update=True, lint="errors")
    assert lowering.run(fixture, [], is_update=False) == ""
    edit(entry / file, old, new)
    with pytest.raises(ldslower.LowerError, match=message):
        lowering.run(fixture, [], is_update=False)


def test_the_plugin_collects_tritons_modules(entry):
    configure(entry.parent, "ldslower_fixtures = HASH")
    assert [verdict for verdict, _ in run_pytest(entry.parent, "--ldslower-update")[1].values()] == ["passed"]
    assert (entry / "softmax.llir.baseline.json").exists()


def test_buffers_are_followed_through_views_and_loops():
    names = Names(
        """
        %a = ttg.local_alloc : () -> !ttg.memdesc<2x8xf16> loc(#loc3)
        %b = ttg.local_alloc : () -> !ttg.memdesc<8xf16> loc("k.py":2:5)
        %view = ttg.memdesc_index %a[%i] : !ttg.memdesc<2x8xf16> -> !ttg.memdesc<8xf16> loc("k.py":3:5)
        %r:2 = scf.for %n = %c0 to %c8 step %c1 iter_args(%x = %b, %y = %view) -> (!ttg.memdesc<8xf16>) {
          %0 = ttg.local_load %y : !ttg.memdesc<8xf16> -> tensor<8xf16> loc("k.py":5:5)
          %1 = ttg.local_load %x : !ttg.memdesc<8xf16> -> tensor<8xf16> loc("k.py":6:5)
          %2 = ttg.local_load %y : !ttg.memdesc<8xf16> -> tensor<8xf16> loc("k.py":6:5)
        } loc("k.py":4:5)
        %3 = ttg.local_load %r#0 : !ttg.memdesc<8xf16> -> tensor<8xf16> loc("k.py":7:5)
        %4 = ttg.convert_layout %3 : tensor<8xf16> -> tensor<8xf16> loc("k.py":8:5)
        \n#loc2 = loc("/home/k.py":1:5)\n#loc3 = loc("keys"(#loc2))"""
    )
    found = {line: names.buffer_at("src/k.py", line, 5) for line in (5, 6, 7, 8)}
    assert (found[5].name, found[5].place.line) == ("keys", 1)
    assert found[6] is None
    assert (found[7].name, found[7].place.line) == ("", 2)
    assert found[8].is_scratch


def test_triton_is_not_imported_to_lint_its_cache(entry):
    program = "import sys; sys.modules['triton'] = None; from ldslower.__main__ import run; run()"
    subprocess.run([sys.executable, "-c", program, "lint", entry.parent], check=True, capture_output=True)


@pytest.fixture
def project(tmp_path, monkeypatch):
    if importlib.util.find_spec("triton") is None:
        (pytest.fail if os.environ.get("LDSLOWER_REQUIRE_TOOLS") else pytest.skip)("triton is not installed")
    (tmp_path / "project").mkdir()
    shutil.copy(KERNELS, tmp_path / "project" / "kernels.py")
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("TRITON_DEFAULT_FP_FUSION", "1")
    return tmp_path / "project"


def python(program):
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def line_of(words):
    return next(number for number, line in enumerate(KERNELS.read_text().splitlines(), 1) if words in line)


def test_a_real_cache(project):
    python("from kernels import *; build_softmax(); build_softmax('gfx1100'); build_pipeline(2); build_pipeline(4)")
    cache = project.parent / "cache"
    linted = document("lint", cache)
    (race,) = [finding for finding in linted["findings"] if finding["is_error"]]
    assert (race["rule"], race["file"], race["variable"]) == ("race", "kernels.py", "tiles")
    assert f"kernels.py:{line_of('allocate_shared_memory')}" in race["message"] and "count = " in race["message"]
    assert {(one["kernel"], one["launch"][0], one["wave_size"]) for one in linted["kernels"]} == {
        ("softmax", 512, 64),
        ("softmax", 256, 32),
        ("pipeline", 512, 64),
    }
    surveyed = document("report", "--each", cache)["kernels"]
    assert sorted(kernel["dynamic_size"] for kernel in surveyed)[2:] == [2 * 8192, 4 * 8192]
    for kernel in surveyed:
        assembly = (project / kernel["module"]).with_suffix(".amdgcn").read_text()
        assert f".vgpr_count:     {kernel['llc_output']['vgprs']}\n" in assembly
    edit(project / "kernels.py", "ahead * 64))", "ahead * 64))  # ldslower: ignore[race]")
    assert command("lint", cache, "-j1").exit_code == 0


def test_kernels_are_linted_as_they_compile(project):
    program = """if True:
        import ldslower, triton, kernels
        heard = []
        triton.knobs.compilation.listener = earlier = lambda **facts: heard.append(facts["cache_hit"])
        with ldslower.lint_triton():
            kernels.build_pipeline(4), kernels.build_pipeline(2), kernels.build_pipeline(2)
        assert heard == [False, False, True] and triton.knobs.compilation.listener is earlier
        with ldslower.lint_triton(fail=True, ignore="race"):
            kernels.build_pipeline(2)
        ldslower.lint_triton(fail=True)
        kernels.build_pipeline(4)
        try:
            kernels.build_pipeline(2)
        except ldslower.LowerError as error:
            print(error)
    """
    done = python(program)
    assert done.stderr.count("[race]") == done.stdout.count("[race]") == 1


def test_only_an_autotuner_may_try_a_kernel_that_is_too_large(project):
    program = """if True:
        import ldslower, triton, kernels
        ldslower.lint_triton(fail=True, select="lds-limit")
        tuner = triton.autotune([triton.Config({})], [], do_bench=lambda call, **_: call())(kernels.softmax)
        # With a GPU this would be a launch.
        tuner.nargs, kernels.softmax.run = {}, lambda **_: print(kernels.build_pipeline(32).metadata.shared)
        tuner._bench(config=tuner.configs[0])
        try:
            kernels.build_pipeline(32)
        except ldslower.LowerError as error:
            print(error)
    """
    assert re.match(r"(?s)262144\n.*\[lds-limit\]", python(program).stdout)


def test_the_manuals_call(project):
    (script,) = blocks(ROOT / "docs" / "triton.md", "py")
    assert "[race]" in python(f"{script}\nimport kernels; kernels.build_pipeline(2)").stderr


def test_the_test_that_compiled_a_faulty_kernel_fails(project):
    configure(project, "ldslower_triton = true")
    tests = {
        "right": "def test(): kernels.build_pipeline(4)",
        "faulty": "def test(): kernels.build_pipeline(2)",
        "later": "def test(): pass",
        "fixture": "@pytest.fixture\ndef built(): kernels.build_pipeline(2)\ndef test(built): pass",
        "no_gpu": "def test(): kernels.build_pipeline(2); pytest.skip('no GPU')",
    }
    for name, text in tests.items():
        (project / f"test_{name}.py").write_text(f"import kernels, pytest\n{text}\n")
    printed, outcomes = run_pytest(project)
    failed = {name: message for name, (verdict, message) in outcomes.items() if verdict != "passed"}
    assert len(outcomes) == 5 and set(failed) == {"test_faulty", "test_fixture", "test_no_gpu"}
    assert all("[race]" in message for message in failed.values())
    assert re.search(r"lint: .*loop.*kernels\.py:\d+ in pipeline", printed)
    (project / "test_import.py").write_text("import kernels\nkernels.build_pipeline(2)\n")
    assert "[race]" in run_pytest(project, "test_import.py")[0]
