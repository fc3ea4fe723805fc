"""The pytest plugin, in projects of its own. Their folders have a space, an accent and a quote in their names."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import msgspec
import pytest

import ldslower
from ldslower.formats import baselines
from ldslower.testing import comparison, lowering
from ldslower.testing.conditions import conditions_of
from ldslower.testing.fixture import Fixture, MissingToolError
from tests.manual import blocks
from tests.support import kernel, lds, module, touch
from tests.testing.projects import RACE, configure, environment, run_pytest
from tests.tools import ROOT, tool

MANUAL = ROOT / "docs" / "pytest.md"
SMALL = module(lds("a", 24) + lds("b", 8) + kernel("k", touch("a", "b")))
LARGE = SMALL.replace("[24 x", "[40000 x")


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "l'été dernier"
    (folder / "kernels").mkdir(parents=True)
    return folder


def test_it_is_inert_until_asked(project):
    configure(project)
    (project / "kernels" / "a.ll").write_text("; RUN: false")
    heavy = "('ldslower.testing.', 'ldslower.ir', 'click', 'llvmlite', 'msgspec', 'networkx', 'numpy')"
    body = f"assert [name for name in sys.modules if name.startswith({heavy})] == []"
    (project / "test_own.py").write_text(f"import sys\ndef test_light(): {body}")
    assert run_pytest(project)[1] == {"test_own": ("passed", "")}
    assert "option ldslower_fixtures" in run_pytest(project, "--ldslower-update")[0]


COPY = "; RUN: cat %s"
RUNS = {
    "paths": ("""; RUN: cp %s "%t" && cmp '%s' "$(echo %t)" && test -f %S/paths.ll -a 1%%s = 1%''s""", "passed", ""),
    "one_shell": (";RUN: word=\\\n  ;; RUN:kept\n; RUN: test $word = kept", "passed", ""),
    "windows": ("\ufeff; RUN: echo a | \\\r\n; RUN: FileCheck %s\r\n; CHECK: a\r\n", "passed", ""),
    "own_command": ("; RUN: not twice false && twice echo a | filecheck %s\n; CHECK-COUNT-2: a", "passed", ""),
    "next_line": (f"{COPY} | FileCheck %s\none\n  ; CHECK: one\n  ; CHECK-NEXT: two\ntwo", "passed", ""),
    "llc_comment": ("; RUN: echo '; USER_SGPR: 2' | FileCheck %s\n; CHECK: USER_SGPR: 2", "passed", ""),
    "second": ("; RUN: true\n; RUN: echo said; false | cat\n; RUN: true", "failure", "second.ll:2: exit status 1"),
    "itself": (f"{COPY} | FileCheck %s\nret ;CHECK: absent", "failure", "CHECK: expected string not found"),
    "prefix": ("; RUN: FileCheck %s --input-file %s -check-prefix=a_b\n ; a_b: absent\nx", "failure", "not found"),
    "crash": ("; RUN: not bash -c 'kill -9 $$'", "failure", "exit status 1"),
    "unfinished": ("; RUN: true \\", "failure", "ends in a backslash"),
    "words": ("; RUN: test a\\\n; RUN: = a", "passed", ""),
    "lit": ("; RUN: test -f %p/lit.ll -a %/t = %T/%basename_t -a %(line+1)%ptr = 2%''ptr && %python -V", "passed", ""),
    "defined": (
        "; DEFINE: %{a} = 1\n; DEFINE: %{is} = test %{a} \\\n; DEFINE: =\n; RUN: %{is} 1\n"
        "; REDEFINE: %{a} = 2\n; RUN: %{is} 2\n; END.\n; RUN: false",
        "passed",
        "",
    ),
    "undefined": ("; XFAIL: *\n; RUN: not test %{a} = 1", "failure", "undefined.ll:2: %{a} is not a substitution"),
    "unknown": ("; RUN: true | not %clang", "failure", "%clang is not a substitution"),
    "required": ("; REQUIRES: shell, asserts\n; RUN: false", "skipped", "REQUIRES: asserts,"),
    "provided": ("; REQUIRES: amdgpu-registered-target, own\n; UNSUPPORTED: other\n; RUN: true", "passed", ""),
    "unsupported": ("; UNSUPPORTED: other, own", "skipped", "UNSUPPORTED: own"),
    "expected": ("; XFAIL: *\n; RUN: false", "skipped", "XFAIL: *"),
    "unexpected": ("; XFAIL: own\n; RUN: true", "failure", "passes, but it has XFAIL: own"),
    "elsewhere": ("; XFAIL: target={{.*}}-aix{{.*}}\n; RUN: false", "failure", "exit status 1"),
    "missing": ("; RUN: true | not no-such-tool | cat", "skipped", "no-such-tool is not installed"),
    "missing_llc": ("; RUN: not ldslower %s --llc=llc-1 -o -", "skipped", "llc-1 is not installed"),
}


def test_run_lines(project):
    tool("FileCheck-22")
    configure(project, "ldslower_fixtures = kernels", "ldslower_prelude = own.sh", "ldslower_features = own")
    (project / "own.sh").write_text('twice() { "$@" && "$@"; }')
    for name, (text, _, _) in RUNS.items():
        (project / "kernels" / f"{name}.ll").write_bytes(text.encode())
    for name in ("outside.ll", "kernels/._hidden.ll"):
        (project / name).write_text("; RUN: false")
    printed, outcomes = run_pytest(project)
    assert {name: found[0] for name, found in outcomes.items()} == {name: run[1] for name, run in RUNS.items()}, printed
    assert [name for name, (_, _, message) in RUNS.items() if message not in outcomes[name][1]] == []
    assert outcomes["second"][1].endswith("\nsaid")
    required = run_pytest(project, "kernels/missing.ll", LDSLOWER_REQUIRE_TOOLS="1")[1]
    assert required == {"missing": ("failure", "Failed: no-such-tool is not installed")}


def is_met(project, expression):
    (project / "a.ll").write_text(f"; REQUIRES: {expression}")
    return not conditions_of(Fixture.read(project / "a.ll"), ["a", "gpu=gfx90a"]).skip


def test_conditions_are_lits_expressions(project):
    met = ["a || b && c", "!b && !!a", "!(a && b)", "gpu={{gfx9.+|x}}", "a && \\\n; REQUIRES: true"]
    unmet = ["(a || b) && c", "!a || b", "gpu", "gpu={{gfx9}}", "a, b", "."]
    assert [one for one in met + unmet if is_met(project, one)] == met
    for wrong in ("a b", "a ||", "(a", "a & a", "*", "{{(}}"):
        with pytest.raises(ldslower.LowerError, match=r"a\.ll:1: .* is not an expression"):
            is_met(project, wrong)


@pytest.mark.parametrize("paths", ["", "tests", "tests build"])
def test_a_plain_run_finds_the_folders_wherever_they_are(project, paths):
    configure(project, "ldslower_fixtures = build/ir", f"testpaths = {paths}")
    for name in ("build/ir/deep/a.ll", "build/b.ll", "tests/c.ll"):
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text("; RUN: true")
    (project / "build" / "test_copy.py").write_text("def test_copy(): pass")
    assert set(run_pytest(project)[1]) == ({"a", "test_copy"} if "build" in paths else {"a"})


def test_a_folder_that_is_not_there_is_an_error(project):
    configure(project, "ldslower_fixtures = kernals")
    assert "kernals is not" in run_pytest(project)[0]


def test_baselines_are_written_under_xdist(project):
    configure(project, "ldslower_fixtures = kernels")
    for name in "ab":
        (project / "kernels" / f"{name}.ll").write_text(SMALL)
    printed, outcomes = run_pytest(project, "-p", "xdist", "-n2", "--ldslower-update")
    assert outcomes == dict.fromkeys("ab", ("passed", ""))
    assert "kernels/b.ll: wrote b.ll.baseline.json" in printed
    (project / "kernels" / "a.ll").write_text(LARGE)
    outcomes = run_pytest(project)[1]
    assert (outcomes["a"][0], outcomes["b"][0]) == ("failure", "passed")
    for line in ("LDS       32 -> 40008  (worse)", "occupancy 8 -> 1  (worse)", "@a went from 24 to 40000 bytes"):
        assert line in outcomes["a"][1]
    assert "@b" not in outcomes["a"][1]


def judge(project, text, *arguments, is_update=False):
    (project / "a.ll").write_text(text)
    return lowering.run(Fixture.read(project / "a.ll"), ["--verify=none", *arguments], is_update)


def test_only_an_update_writes_a_baseline(project):
    stored = project / "a.ll.baseline.json"
    with pytest.raises(ldslower.LowerError, match="no baseline"):
        judge(project, LARGE)
    assert not stored.exists()
    judge(project, LARGE + kernel("other", ""), is_update=True)
    written = stored.read_text()
    assert judge(project, SMALL).startswith("1 kernel is better and 1 kernel is gone")
    with pytest.raises(ldslower.LowerError, match=r"@third.*baseline"):
        judge(project, SMALL + kernel("third", ""))
    with pytest.raises(ldslower.LowerError, match=r"gfx942.*baseline.*gfx90a"):
        judge(project, SMALL.replace("gfx90a", "gfx942"))
    assert stored.read_text() == written


def test_a_module_that_fails_the_audit_gets_no_baseline(project):
    untrue = (
        module(kernel("k", "%id = call i32 @llvm.amdgcn.workitem.id.y()")) + "declare i32 @llvm.amdgcn.workitem.id.y()"
    )
    with pytest.raises(ldslower.LowerError, match=r"(?s)fails `ldslower check`.*amdgpu-no-workitem-id-y"):
        judge(project, untrue.replace("{ ", '{ "amdgpu-no-workitem-id-y" '), is_update=True)
    assert not (project / "a.ll.baseline.json").exists()


def test_the_fixtures_options_follow_the_projects(project):
    judge(project, SMALL, "--max-lds=16", "--max-lds=32", "--launch=elsewhere=64", is_update=True)
    assert judge(project, f"; LDSLOWER: --max-lds '32'\n{SMALL}", "--max-lds=16") == ""
    with pytest.raises(ldslower.LowerError, match=r"a\.ll:1: No such option"):
        judge(project, f"; LDSLOWER: --fast\n{SMALL}")
    with pytest.raises(MissingToolError, match="llc-1 "):
        judge(project, SMALL, "--llc=llc-1")


def test_findings_of_lint_fail_a_fixture_when_asked(project):
    configure(project, "ldslower_fixtures = kernels", "ldslower_lint = errors", "ldslower_options = --verify=none")
    texts = {"race": RACE, "excused": f"; LDSLOWER: --ignore k=race\n{RACE}", "guess": RACE.replace("256,", "1,")}
    for name, text in texts.items():
        (project / "kernels" / f"{name}.ll").write_text(text)
    outcomes = run_pytest(project, "--ldslower-update")[1]
    assert [name for name, (verdict, _) in outcomes.items() if verdict != "passed"] == ["race"]
    assert "race.ll:5:1: error" in outcomes["race"][1]
    with pytest.raises(ldslower.LowerError, match=r"\[race\]"):
        lowering.run(Fixture.read(project / "kernels" / "guess.ll"), ["--verify=none"], False, "all")


def figures(scratch=0, **variables):
    return {"k": baselines.Kernel("gfx90a", 64, scratch, 8, variables)}


def test_a_failure_names_its_causes():
    old = figures(a=baselines.Variable(0, 8, ("b",)), b=baselines.Variable(0, 8), c=baselines.Variable(8, 4))
    new = figures(None, a=baselines.Variable(0, 8), b=baselines.Variable(8, 8), d=baselines.Variable(16, 4))
    message = "\n".join(comparison.regressions(old, new))
    for line in ("0 -> unknown.*worse", r"\ba\b.*shares.*\bb\b", r"\bc\b.*no longer", r"\bd\b.*new"):
        assert re.search(line, message)
    assert comparison.regressions(new, old) == []
    assert "no variable" in comparison.regressions(figures(16), figures(32))[-1]


STORED = ROOT / "tests" / "formats" / "1" / "module.ll.baseline.json"


def test_a_stored_baseline_still_opens_and_guards(project):
    shutil.copy(STORED, project / "a.ll.baseline.json")
    grown = STORED.with_name("module.ll").read_text().replace("[64 x i32]", "[4096 x i32]", 1)
    before = json.loads(STORED.read_text())["kernels"]["first"]["lds"]
    with pytest.raises(ldslower.LowerError, match=rf"(?s)LDS +{before} -> .*@tile went from 256 to 16384 bytes"):
        judge(project, grown)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 99', "has version 99"),
        ('"lds"', '<<<<<<< HEAD\n"lds"', "not a whole baseline"),
        ('"lds"', '"lds": 99999, "lds"', '"lds" twice'),
        ('"scratch"', '"scartch"', "missing required field `scratch`"),
    ],
)
def test_a_damaged_baseline_is_refused(old, new, message):
    with pytest.raises(ldslower.LowerError, match=message):
        baselines.decode(STORED.read_text().replace(old, new, 1).encode())


def test_audit_is_check():
    lowered = ldslower.lower(SMALL, ldslower.Options(verify="none")).text
    assert ldslower.audit(lowered) == []
    assert {(fault.kind, fault.kernel) for fault in ldslower.audit(SMALL)} == {("address", "k")}
    assert all(isinstance(fault, ldslower.Fault) for fault in ldslower.audit(SMALL))
    assert "symbol" in {fault.kind for fault in ldslower.audit({"a.ll": lowered, "b.ll": lowered})}
    with pytest.raises(ldslower.LowerError, match="line 1"):
        ldslower.audit("int main() {}")


def test_the_manual_works_from_an_installed_wheel(project):
    home = project / "venv"
    venv.create(home)
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", project.parent]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    (wheel,) = project.parent.glob("*.whl")
    pip = [sys.executable, "-m", "pip", "--python", home / "bin" / "python"]
    settings = environment(PATH=f"{home}/bin{os.pathsep}{os.environ['PATH']}", PYTHONPATH="")
    settings["PYTEST_ADDOPTS"] = "-p no:hypothesispytest"
    subprocess.run([*pip, "install", "-q", "--no-index", "--no-deps", "--no-compile", wheel], check=True, env=settings)
    # The other packages are borrowed from the environment of this test, which needs no network.
    packages = Path(sysconfig.get_path("purelib", vars={"base": home}))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    (home / "bin" / "pytest").write_text('#!/bin/sh\nexec python -P -m pytest "$@"\n')
    (home / "bin" / "pytest").chmod(0o755)

    (project / "pyproject.toml").write_text(blocks(MANUAL, "toml")[0])
    (project / "kernels" / "fill.ll").write_text(blocks(MANUAL, "llvm")[0])
    blur = Path(shutil.copy(ROOT / "examples" / "phases.ll", project / "kernels" / "blur.ll"))
    (project / "test_origin.py").write_text("import ldslower\ndef test_origin(): assert 'venv' in ldslower.__file__")

    def shell(script):
        return subprocess.run([tool("bash"), "-ec", script], cwd=project, env=settings, capture_output=True, text=True)

    done = shell(blocks(MANUAL, "bash")[0])
    assert (done.returncode, done.stdout.count(" 3 passed in ")) == (0, 2), done.stdout + done.stderr
    blur.write_text(blur.read_text().replace("global [256 x <16", "global [512 x <16", 1))
    done = shell("pytest")
    assert (done.returncode, "went from 16384 to 32768 bytes" in done.stdout) == (1, True), done.stdout


def test_an_old_pytest_runs_a_project_that_does_not_use_the_plugin(project):
    folder = Path(tool(f"{sys.prefix}/old-pytest/bin/pytest")).parent.parent
    (project / "test_own.py").write_text("import pytest\ndef test_old(): assert pytest.__version__.startswith('6.')")
    configure(project)
    assert run_pytest(project, PYTHONPATH=str(folder))[1] == {"test_own": ("passed", "")}
    configure(project, "ldslower_fixtures = kernels")
    assert "needs pytest 8 or later" in run_pytest(project, PYTHONPATH=str(folder))[0]


def test_settings_are_read_as_people_type_them(project):
    (project / "kernels" / "a.ll").write_text("; REQUIRES: one, two\n; LDSLOWER: --launch k=16X16\n" + LARGE)
    settings = 'ldslower_fixtures = ["kernels"]\nldslower_lint = "None"\nldslower_features = "one, two"'
    options = 'ldslower_options = ["--max-lds 32K --verify None", "--strategy=TABLE"]'
    (project / "pyproject.toml").write_text(f"[tool.pytest.ini_options]\n{settings}\n{options}")
    verdict, message = run_pytest(project, "--ldslower-update")[1]["a"]
    assert verdict == "failure" and "32768" in message


CHECKED = "fence release\ncall a\ncall  b, b\nfence acquire\n"
PLAIN_CHECKS = {
    "found": ("; CHECK: fence\n; CHECK-COUNT-2: call\n; CHECK: acquire", "passed"),
    "spaces": ("; CHECK: call b,", "passed"),
    "order": ("; CHECK: call b\n; CHECK: call a", "failure"),
    "label": ("; CHECK: acquire\n; CHECK-LABEL: call b", "failure"),
}
MISREAD_BY_THE_PORT = {
    "not": ("; CHECK: call b\n; CHECK-NOT: fence\n; CHECK: fence acquire", "passed"),
    "next": ("; CHECK: call a\n; CHECK-NEXT: b\n; CHECK-SAME: , b", "passed"),
    "class": ("; CHECK: {{\\w+}} release", "failure"),
    "comment": ("; CHECK: call\n; CHECK: COMPUTE CHECK", "failure"),
}


@pytest.mark.parametrize("has_llvm", [True, False])
def test_without_llvms_filecheck_a_test_is_judged_alike_or_skipped(project, has_llvm):
    configure(project, "ldslower_fixtures = kernels")
    (project / "checked").write_text(CHECKED)
    (project / "bin").mkdir()
    for name in ("bash", "sed", *["FileCheck-22"] * has_llvm):
        (project / "bin" / name).symlink_to(tool(name))
    cases = PLAIN_CHECKS | MISREAD_BY_THE_PORT
    for name, (checks, _) in cases.items():
        (project / "kernels" / f"{name}.ll").write_text(f"; RUN: FileCheck %s < checked\n{checks}\n")
    expected = {
        name: verdict if has_llvm or name in PLAIN_CHECKS else "skipped" for name, (_, verdict) in cases.items()
    }
    assert {name: found[0] for name, found in run_pytest(project, PATH=str(project / "bin"))[1].items()} == expected


def test_dynamic_lds_is_held_from_version_2_on(project):
    text = STORED.with_name("module.ll").read_text()
    judge(project, text, "--dynamic-lds=256", is_update=True)
    assert judge(project, text, "--dynamic-lds=256") == ""
    for arguments in ["--dynamic-lds=512"], []:
        with pytest.raises(ldslower.LowerError, match=r"dynamic +256 -> \w+ +\(worse\)"):
            judge(project, text, *arguments)
    first, second = (baselines.decode((STORED.parents[1] / version / STORED.name).read_bytes()) for version in "12")
    assert second["first"].dynamic_lds == 256
    now = {name: msgspec.structs.replace(kernel, dynamic_lds=256) for name, kernel in first.items()}
    assert comparison.regressions(first, now) == [] and "dynamic" in comparison.slack(first, now)


def test_bank_cycles_are_held_from_version_2_on(project):
    conflicting = (ROOT / "tests" / "ir" / "relayout" / "every-launch-counts.ll").read_text().replace("RUN:", "")
    padded, launch = conflicting.replace("[32 x i32]", "[33 x i32]"), "--assume-launch=k=32"
    judge(project, padded, launch, is_update=True)
    with pytest.raises(ldslower.LowerError, match=r"bank cycles +2 -> 64 +\(worse\)"):
        judge(project, conflicting, launch)
    first = baselines.decode(STORED.read_bytes())
    now = {name: msgspec.structs.replace(kernel, bank_cycles=64) for name, kernel in first.items()}
    assert comparison.regressions(first, now) == [] and "bank cycles" in comparison.slack(first, now)
