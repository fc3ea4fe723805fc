"""Runs the `; RUN:` lines of every file under tests/ir. `%s` is the file, and `%t` a name for scratch files.

A case of several modules is one file, which `split-file-22 %s %t` takes apart. `execute` is tests/execute.py.
`holds PATTERN [FILE...]` is a grep that leaves out comments.
"""

import re
import shlex
import subprocess
import sys

import pytest

from tests.tools import ROOT, tool

FIXTURES = sorted((ROOT / "tests" / "ir").rglob("*.ll"))

# Comments come out as they went in, so a CHECK line would otherwise match itself.
PRELUDE = f"""
set -o pipefail
ldslower() {{ {shlex.quote(sys.executable)} -m ldslower "$@"; }}
filecheck() {{ grep -Ev '^; *[A-Z][A-Z0-9-]*:' | {shlex.quote(sys.executable)} -m filecheck "$@"; }}
execute() {{ (cd {shlex.quote(str(ROOT))} && {shlex.quote(sys.executable)} -m tests.execute "$@"); }}
emulate() {{ (cd {shlex.quote(str(ROOT))} && {shlex.quote(sys.executable)} -m tests.emulate "$@"); }}
holds() {{ pattern=$1; shift; cat "$@" | grep -v '^ *;' | grep -e "$pattern" > /dev/null; }}
not() {{ "$@"; test $? = 1; }}
"""


@pytest.mark.parametrize(
    "fixture", FIXTURES, ids=lambda path: str(path.relative_to(ROOT / "tests" / "ir").with_suffix(""))
)
def test_fixture(fixture, tmp_path):
    commands = re.findall(r"^; RUN: (.*)", fixture.read_text(), re.MULTILINE)
    assert commands, "a fixture needs a RUN line"
    for command in commands:
        for program in re.findall(r"(?<![\w.-])[a-z][\w.-]*-(?:19|22)\b", command):
            tool(program)
        command = command.replace("%s", shlex.quote(str(fixture))).replace("%t", shlex.quote(str(tmp_path / "out")))
        done = subprocess.run([tool("bash"), "-c", PRELUDE + command], capture_output=True, text=True, check=False)
        assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
