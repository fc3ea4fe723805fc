"""Runs the `sh` and `python` blocks of the manual. `bash` blocks install or measure things, and are not run."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.tools import ROOT, tool

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")], ids=lambda page: page.name)
def test_the_commands_run(page, tmp_path):
    for folder in ("examples", "tests/modules"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    launcher = tmp_path / "bin" / "ldslower"
    launcher.parent.mkdir()
    launcher.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m ldslower "$@"\n')
    launcher.chmod(0o755)
    script = "".join(blocks(page, "sh"))
    for program in re.findall(r"(?<![\w.-])(?:[a-z][\w.-]*-(?:19|22)|ninja)\b(?!\.)", script):
        tool(program)
    if "ninja" in script:
        tool("clang-22")
    command = [tool("bash"), "-euo", "pipefail", "-c", f'PATH="$PWD/bin:$PATH"\n{script}']
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_the_python_runs():
    scripts = [script for page in PAGES for script in blocks(page, "python")]
    assert scripts
    for script in scripts:
        assert subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, check=True).stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_and_ci_run_the_same_tests():
    (command,) = [line for block in blocks(PAGES[0], "bash") for line in block.splitlines() if "pytest" in line]
    assert command in (ROOT / ".ci" / "run").read_text()
