"""Starts the toolchain's programs, and ends them when this process is told to stop."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from types import FrameType
from typing import IO, NoReturn

from ldslower.errors import LowerError

Stream = IO[bytes] | int | None

_STOPPING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_SECONDS_TO_TIDY = 2


class _Stopped(BaseException):
    """A signal has asked this process to end. The argument is its number."""


@contextmanager
def stoppable() -> Iterator[None]:
    """Turns a signal into an exception, so that clean-up runs, and then dies of that signal as a build tool expects."""

    def stop(number: int, frame: FrameType | None) -> None:
        for other in _STOPPING:
            signal.signal(other, signal.SIG_IGN)
        raise _Stopped(number)

    heeded = [number for number in _STOPPING if signal.getsignal(number) != signal.SIG_IGN]
    previous = {number: signal.signal(number, stop) for number in heeded}
    try:
        yield
    except _Stopped as stopped:
        leave(-stopped.args[0])
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def leave(status: int) -> NoReturn:
    """Ends as a child with this status did. A negative status is a signal."""
    if status < 0:
        with suppress(OSError):
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    sys.exit(status if status >= 0 else 128 - status)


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
    try:
        # Open descriptors are passed on, because Make's job server and paths such as /dev/fd/3 need them.
        child = subprocess.Popen(
            command,
            env=environment,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            close_fds=False,
            process_group=0 if has_children else None,
        )
    except OSError as error:
        raise LowerError(f"cannot run {command[0]}: {error.strerror}") from None
    try:
        return child.wait()
    except BaseException:
        # SIGTERM comes first, since it lets LLVM's programs remove their half-written outputs.
        for number in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(child.pid, number) if has_children else child.send_signal(number)
                child.wait(_SECONDS_TO_TIDY)
        raise
