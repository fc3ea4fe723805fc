"""Starts the toolchain's programs, and ends them when this process is told to stop."""

import os
import signal
from collections.abc import Mapping, Sequence
from typing import IO, NoReturn

from ldslower.errors import LowerError
from ldslower.stopping import child, leave, stoppable

__all__ = ["Stream", "become", "leave", "run", "stoppable"]

Stream = IO[bytes] | int | None


def become(command: Sequence[str]) -> NoReturn:
    # Python ignores these two, and a program inherits what is ignored.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvp(command[0], list(command))
    except OSError as error:
        raise LowerError(f"cannot run {command[0]}: {error.strerror}") from None


def run(
    command: Sequence[str],
    environment: Mapping[str, str] | None = None,
    *,
    stdin: Stream = None,
    stdout: Stream = None,
    stderr: Stream = None,
    has_children: bool = False,
) -> int:
    """Returns the exit status. A program that starts others gets a process group, so that all can be ended."""
    streams = {"stdin": stdin, "stdout": stdout, "stderr": stderr}
    # Open descriptors are passed on, because Make's job server and paths such as /dev/fd/3 need them.
    with child(command, has_children=has_children, env=environment, close_fds=False, **streams) as process:
        return process.wait()
