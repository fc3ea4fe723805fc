"""`lint` and `diagnose`. The fixtures in tests/ir/lint hold single cases."""

import json
import re
import subprocess
import sys
from functools import cache
from random import Random

import pytest
from click.testing import CliRunner

import ldslower
from ldslower import LowerError, Options
from ldslower.cli import main
from ldslower.lint.examine import Examiner
from ldslower.lint.selection import Selection
from ldslower.simulate.launch import Launch
from tests.generator import Features, generate
from tests.tools import ROOT, tool

FIXTURES = ROOT / "tests" / "ir" / "lint"
SOURCE = FIXTURES / "kernels.cl"
RACY = FIXTURES / "missing-barrier-in-loop.ll"


@cache
def compiled(level):
    flags = ["-cl-std=CL2.0", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib", "-w", "-g", level]
    command = [tool("clang-22"), *flags, "-S", "-emit-llvm", "-o", "-", str(SOURCE)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def expected(is_lowered):
    mark = r"// expect: ([a-z-]+)" + ("$" if is_lowered else "")
    lines = enumerate(SOURCE.read_text().splitlines(), 1)
    return {(number, found[1]) for number, line in lines if (found := re.search(mark, line))}


def lint(*arguments, **given):
    return CliRunner().invoke(main, ["lint", *map(str, arguments)], **given)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("strategy", [None, "auto", "table"])
def test_findings_are_at_the_marked_lines_and_nowhere_else(level, strategy):
    text = compiled(level)
    if strategy:
        text = ldslower.lower(text, Options(strategy=strategy, verify="none")).text
    findings = ldslower.diagnose(text)
    assert {(finding.line, finding.rule) for finding in findings} == expected(is_lowered=bool(strategy))
    assert all(finding.file.endswith("kernels.cl") and finding.column for finding in findings)
    assert {finding.variable for finding in findings} == {"tile", "last", "room", "points"}


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_sampled_arguments_have_their_source_names(level):
    findings = {finding.kernel: finding for finding in ldslower.diagnose(compiled(level), select="race")}
    assert "count = " in findings["only_whole_tiles_race"].message


@pytest.mark.parametrize("seed", range(20))
def test_generated_programs_have_no_race_and_stay_in_bounds(seed):
    program = generate(Random(seed), Features())
    launch = {one.kernel: one.group for one in program.launches}
    sizes = {one.kernel: one.dynamic_lds for one in program.launches}
    options = Options(mcpu=program.processor, launch=launch, dynamic_lds=sizes)
    diagnosis = Examiner(program.text, "generated", options).examine(Selection.of(["race", "out-of-bounds"], ()))
    assert diagnosis.findings == ()
    assert diagnosis.kernels
    assert all(kernel.coverage > 0 and not kernel.is_guess for kernel in diagnosis.kernels)


def test_a_kernel_is_judged_at_each_of_its_launches():
    examiner = Examiner(RACY.read_text().replace("1024,1024", "1,1024"), "racy", Options())
    diagnosis = examiner.examine(Selection.of(["race"], ()), {"k": [Launch((64, 1, 1)), Launch((128, 1, 1))]})
    assert [kernel.launch for kernel in diagnosis.kernels] == [(64, 1, 1), (128, 1, 1)]
    assert [(finding.rule, finding.is_error) for finding in diagnosis.findings] == [("race", True)]


def test_files_can_be_found_from_here():
    """As under CMake, which gives absolute paths from a folder beside the sources."""
    folder = ROOT / "tests" / "formats"
    flags = ["-cl-std=CL2.0", "-target", "amdgcn-amd-amdhsa", "-nogpulib", "-w", "-g", "-S", "-emit-llvm"]
    text = subprocess.check_output([tool("clang-22"), *flags, "-o", "-", SOURCE], cwd=folder, text=True)
    finding = ldslower.diagnose(text, ignore="[!r]*=all")[0]
    assert SOURCE.samefile(finding.file)


def test_instances_of_a_template_are_told_apart():
    symbols = [f"_ZN9namespace25a_kernel_with_a_long_nameIN9namespace17its_configurationELi{n}EEEvv" for n in (32, 64)]
    names = [ldslower.diagnose(RACY.read_text().replace("@k(", f"@{symbol}("))[0].message for symbol in symbols]
    for name, count in zip(names, (32, 64), strict=True):
        assert f"a_kernel_with_a_long_name<its_configuration, {count}>" in name


def test_rules_are_selected_and_ignored_by_kernel():
    def found(**choice):
        return {(finding.kernel, finding.rule) for finding in ldslower.diagnose(compiled("-O2"), **choice)}

    everything = found()
    races = {pair for pair in everything if pair[1] == "race"}
    assert set() < races < everything
    assert found(select="race") == races
    assert found(ignore=["race"]) == everything - races
    assert found(ignore=["many_*=race,bank-conflict"]) == everything - {("many_writers", "race")}
    assert found(select="halo*=race", ignore="array_of_structs=all") == {
        pair for pair in everything if pair[0] not in ("halo_too_short", "array_of_structs")
    }


def test_json_keeps_the_fields_of_version_1():
    sample = json.loads((ROOT / "tests" / "formats" / "1" / "lint.json").read_text())
    result = lint("-", "--format", "json", "--mcpu", "gfx1100", input=RACY.read_text())
    document = json.loads(result.stdout)
    assert result.exit_code == 1
    assert document["format"] == sample["format"]
    for listing in ("findings", "kernels"):
        for field, value in sample[listing][0].items():
            assert field in ("message", "notes", "coverage") or document[listing][0][field] == value
            assert type(document[listing][0][field]) is type(value)


def test_an_ignored_race_does_not_fail():
    assert lint(RACY).exit_code == 1
    result = lint(RACY, "--ignore", "k=race")
    assert (result.exit_code, result.stdout) == (0, "")


def test_modules_are_independent_and_keep_their_order():
    other = FIXTURES / "column-reads-hit-one-bank.ll"
    command = [sys.executable, "-m", "ldslower", "lint", "-j2", "--format", "json", other, RACY]
    findings = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)["findings"]
    assert [(found["module"], found["rule"]) for found in findings] == [
        (str(other), "bank-conflict"),
        (str(RACY), "race"),
    ]


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["--select", "races"], 2, "'races'"),
        (["--ignore", "other=race"], 1, "'other'"),
        (["--launch", "other=64"], 1, "'other'"),
        (["--launch", "k=4096"], 1, "4096"),
        (["missing.ll"], 1, "missing.ll"),
    ],
)
def test_bad_arguments_get_one_error(arguments, status, words):
    result = lint(RACY, "-j1", *arguments)
    assert (result.exit_code, result.stdout) == (status, "")
    assert words in result.stderr


def test_an_undefined_value_is_an_error_and_not_a_clean_result():
    with pytest.raises(LowerError, match="%missing"):
        ldslower.diagnose(RACY.read_text().replace(", %n", ", %missing"))


def test_bad_input_raises():
    with pytest.raises(LowerError):
        ldslower.diagnose("this is no module")


def test_numpy_is_not_imported_to_lower():
    program = "import sys, ldslower, ldslower.cli; ldslower.lower; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
