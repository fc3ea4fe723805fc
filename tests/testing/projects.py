"""Runs pytest with the plugin in a project of its own."""

import os
import subprocess
import sys
import xml.etree.ElementTree as ElementTree

from tests.support import kernel, lds, module

RACE = module(
    lds("a", 4) + kernel("k", "%id = call i32 @llvm.amdgcn.workitem.id.x()\nstore i32 %id, ptr addrspace(3) @a")
)


def environment(**settings):
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("PYTEST_", "LDSLOWER_"))}
    return kept | settings


def run_pytest(project, *arguments, **settings):
    """Returns what it printed, and for each test by its file's stem the outcome and the message."""
    command = [sys.executable, "-m", "pytest", "-p", "ldslower.testing", "--junit-xml=results.xml", *arguments]
    settings |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    (project / "results.xml").write_text("<none/>")
    command.append(f"--basetemp={project} scratch")
    done = subprocess.run(command, cwd=project, env=environment(**settings), capture_output=True, text=True)
    outcomes = {}
    for case in ElementTree.parse(project / "results.xml").iter("testcase"):
        verdicts = [(one.tag, one.get("message")) for one in case if one.tag != "properties"]
        stem = case.get("classname").removesuffix(".ll").rpartition(".")[2]
        assert stem not in outcomes
        outcomes[stem] = verdicts[0] if verdicts else ("passed", "")
    return done.stdout + done.stderr, outcomes


def configure(project, *lines):
    (project / "pytest.ini").write_text("\n".join(["[pytest]", *lines]))
