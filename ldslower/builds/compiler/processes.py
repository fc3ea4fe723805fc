"""Starts the toolchain's programs. `ldslower.toolchain.stopping` ends them when this process is told to stop."""

import os
import shutil
import signal
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import IO, NoReturn

from ldslower.errors import LowerError
from ldslower.toolchain import stopping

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
    meanwhile: Callable[[], object] | None = None,
) -> int:
    """Returns the exit status, which is negative for a signal. `meanwhile` is called once the program has started."""
    # In a process group of its own a program can be ended with all its children, but it cannot read the terminal.
    reads_terminal = stdin is None and "-" in command and os.isatty(0)
    # Open descriptors are passed on, because Make's job server and paths such as /dev/fd/3 need them.
    settings = {"env": environment, "stdin": stdin, "stdout": stdout, "stderr": stderr, "close_fds": False}
    with stopping.child(command, has_children=has_children and not reads_terminal, **settings) as process:
        if meanwhile:
            meanwhile()
        return process.wait()


def show(messages: IO[bytes], log: IO[bytes] | None = None) -> None:
    """Passes on messages that were held back, to `log` or else to standard error."""
    messages.seek(0)
    if log is not None:
        shutil.copyfileobj(messages, log)
    elif sys.stderr is not None:
        shutil.copyfileobj(messages, sys.stderr.buffer)
        sys.stderr.flush()
