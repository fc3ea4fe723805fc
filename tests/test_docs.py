"""Runs the `sh` and `python` blocks of the manual. `bash` blocks install or measure things, and are not run."""

import re
import shlex
import shutil
import subprocess
import sys
import tomllib

import pytest

from tests.manual import blocks
from tests.tools import ROOT, tool

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
WALK_THROUGH = ROOT / "docs" / "walk-through.md"


def run_script(script, folder):
    """Gives all that it prints. The folder gets what the commands use of a checkout."""
    for part in ("examples", "tests/modules"):
        shutil.copytree(ROOT / part, folder / part)
    (folder / "bin").mkdir()
    for name in ("ldslower", "pytest"):
        (folder / "bin" / name).write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m {name} "$@"\n')
        (folder / "bin" / name).chmod(0o755)
    for program in re.findall(r"(?<![\w.-])(?:[a-z][\w.+-]*-(?:19|22)|ninja|c?make)\b(?!\.)", script):
        tool(program)
    if "ninja" in script:
        tool("clang-22")
    command = [tool("bash"), "-euo", "pipefail", "-c", f'exec 2>&1\nPATH="$PWD/bin:$PATH"\n{script}']
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout
    return done.stdout


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "sh") and page != WALK_THROUGH], ids=lambda page: page.name
)
def test_the_commands_run(page, tmp_path):
    run_script("".join(blocks(page, "sh")), tmp_path)


def test_the_walk_through_prints_what_it_says(tmp_path):
    tool("ld.lld-22")
    printed = run_script("echo '<step>'\n".join(blocks(WALK_THROUGH, "sh")), tmp_path)
    _, built, mended, tested, grown, linted = (" ".join(step.split()) for step in printed.split("<step>"))
    finding, failure = (" ".join(block.split()) for block in blocks(WALK_THROUGH, "text"))
    assert finding in built.replace(f"{tmp_path}/build/mine/smooth/", "")
    assert "Building" in mended and "[race]" not in mended
    assert tested.count("1 passed") == 2
    assert failure in grown
    assert "1 kernel, 0 errors" in linted


def test_the_python_runs():
    scripts = [script for page in PAGES for script in blocks(page, "python")]
    assert scripts
    for script in scripts:
        assert subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, check=True).stdout


def anchors_of(page):
    """The names that GitHub gives the page's headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_a_file_and_a_heading(page):
    for target, anchor in links_of(page):
        assert target.exists()
        assert not anchor or anchor in anchors_of(target)


def test_every_page_has_a_link_to_it():
    linked = {target for page in PAGES for target, _ in links_of(page) if target != page}
    assert set(PAGES[1:]) - linked == set()


def test_the_layers_are_listed_as_the_contract_orders_them():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]
    page = (ROOT / "docs" / "internals" / "development.md").read_text(encoding="utf-8")
    rows = [set(re.findall(r"`(\w+)", cell)) for cell in re.findall(r"^\| (`.*?) \|", page, re.MULTILINE)]
    assert rows == [set(layer.split(" | ")) for layer in contracts[0]["layers"]]


def test_the_readme_and_ci_run_the_same_tests():
    (command,) = [line for block in blocks(PAGES[0], "bash") for line in block.splitlines() if "pytest" in line]
    assert command in (ROOT / ".ci" / "run").read_text()
