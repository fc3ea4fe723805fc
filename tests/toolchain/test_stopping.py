"""A signal ends the command and all that it started, and leaves nothing behind."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support import kernel, lds, module, touch

# It passes for an llc, and then never finishes a module.
ENDLESS_LLC = """#!/bin/sh
if grep -q @empty; then echo s_endpgm; exit; fi
echo $$ $PPID >> "$(dirname "$0")/started"
exec sleep 600
"""


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


@pytest.fixture
def folder(tmp_path):
    for name in "abcdef":
        (tmp_path / f"{name}.ll").write_text(module(lds("v", 8) + kernel(name, touch("v"))))
    (tmp_path / "llc").write_text(ENDLESS_LLC)
    (tmp_path / "llc").chmod(0o755)
    (tmp_path / "started").touch()
    (tmp_path / "old.ll").write_text("old")
    return tmp_path


def start(folder, *arguments, ignoring=None):
    def set_signals():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        if ignoring:
            signal.signal(ignoring, signal.SIG_IGN)

    command = [sys.executable, "-m", "ldslower", *arguments]
    environment = os.environ | {"TMPDIR": str(folder)}
    settings = {"stderr": subprocess.PIPE, "preexec_fn": set_signals, "process_group": 0}
    return subprocess.Popen(command, cwd=folder, env=environment, **settings)


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.02)


ONE = ("a.ll", "-o", "old.ll")
MANY = (*(f"{name}.ll" for name in "abcdef"), "--out-dir", "out", "-j2")


@pytest.mark.parametrize(("arguments", "children"), [(ONE, 1), (MANY, 2)], ids=["one", "many"])
@pytest.mark.parametrize(("send", "number"), [(os.kill, signal.SIGTERM), (os.killpg, signal.SIGINT)])
def test_a_signal_ends_all_children(folder, arguments, children, send, number):
    before, started = set(folder.iterdir()), folder / "started"
    process = start(folder, *arguments, "--llc", str(folder / "llc"))
    wait_until(lambda: started.read_text().count("\n") >= children, process)
    send(process.pid, number)
    assert (process.communicate(timeout=60)[1], process.returncode) == (b"", -number)
    assert [pid for pid in map(int, started.read_text().split()) if is_running(pid)] == []
    assert (set(folder.iterdir()), (folder / "old.ll").read_text()) == (before, "old")


def test_a_signal_while_writing_leaves_no_temporary_file(folder):
    # Nobody reads the pipe, so the command waits there with its other output staged.
    os.mkfifo(folder / "report.json")
    process = start(folder, *ONE, "--verify=none", "--report=report.json", ignoring=signal.SIGHUP)
    wait_until(lambda: list(Path(folder).glob(".ldslower-*")), process)
    process.send_signal(signal.SIGHUP)
    process.send_signal(signal.SIGTERM)
    assert (process.communicate(timeout=60)[1], process.returncode) == (b"", -signal.SIGTERM)
    assert (list(folder.glob(".ldslower-*")), (folder / "old.ll").read_text()) == ([], "old")


def test_ctrl_c_while_the_command_loads_gives_no_traceback(folder):
    # The command finds this file before the real click.
    (folder / "click.py").write_text("import signal\nsignal.raise_signal(signal.SIGINT)")
    process = start(folder, *ONE)
    assert (process.communicate(timeout=60)[1], process.returncode) == (b"", -signal.SIGINT)


@pytest.mark.parametrize("ignoring", [None, signal.SIGTERM], ids=["plain", "deaf"])
def test_workers_end_when_the_command_is_killed(folder, ignoring):
    started = folder / "started"
    process = start(folder, *MANY, "--llc", str(folder / "llc"), ignoring=ignoring)
    try:
        wait_until(lambda: started.read_text().count("\n") >= 2, process)
        process.kill()
        # The workers hold this pipe open for as long as they live.
        assert process.communicate(timeout=60)[1] == b""
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
