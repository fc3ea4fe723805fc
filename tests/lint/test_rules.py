"""Each rule's file, against its own example, the manual and `--explain`."""

import subprocess

import pytest
from click.testing import CliRunner

import ldslower
from ldslower.cli import main
from ldslower.lint.rules import NAMES, rule_named
from tests.tools import ROOT, tool


def test_each_file_is_a_listed_rule():
    files = {path.stem.replace("_", "-") for path in (ROOT / "ldslower" / "lint" / "rules").glob("[a-z]*.py")}
    assert files == set(NAMES) == {rule_named(name).name for name in NAMES}


@pytest.mark.parametrize("name", NAMES)
def test_the_example_gives_its_finding_and_no_other(name):
    rule = rule_named(name)
    flags = ["-x", "cl", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib", "-O2", "-g", "-S", "-emit-llvm"]
    text = subprocess.check_output([tool("clang-22"), *flags, "-o", "-", "-"], input=rule.example, text=True)
    (line,) = [number for number, line in enumerate(rule.example.splitlines(), 1) if "//" in line]
    found = [(finding.rule, finding.line, finding.is_error) for finding in ldslower.diagnose(text)]
    assert found == [(name, line, rule.severity == "error")]


@pytest.mark.parametrize("name", NAMES)
def test_explain_prints_the_section_of_the_manual(name):
    result = CliRunner().invoke(main, ["lint", "--explain", name])
    assert result.exit_code == 0
    assert rule_named(name).example.strip() in result.stdout
    assert result.stdout + "\n##" in (ROOT / "docs" / "lint.md").read_text()


def test_explain_lists_the_rules_if_it_is_given_another():
    result = CliRunner().invoke(main, ["lint", "--explain", "races"])
    assert (result.exit_code, result.stdout) == (2, "")
    assert all(name in result.stderr for name in NAMES)
