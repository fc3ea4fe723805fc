"""Stops in good order on SIGTERM, SIGHUP and Ctrl-C.

Inside `stoppable`, a signal ends every program that was started through `child`, in whichever thread, and becomes an
exception in the main thread, so that `with` and `finally` remove temporary files. The process then dies of that same
signal, which is how a shell or a build tool tells an interruption from a failure.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from types import FrameType
from typing import TYPE_CHECKING, Any, NoReturn

from ldslower.errors import LowerError

if TYPE_CHECKING:
    from subprocess import Popen

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_SECONDS_TO_TIDY = 2


class _Stopped(BaseException):
    """A signal has asked this process to end."""


@dataclass
class _State:
    """Signals belong to the whole process, so there is one of these."""

    received: int = 0
    postponements: int = 0
    children: "dict[Popen[bytes], bool]" = field(default_factory=dict)
    """The running programs, and for each whether it leads a process group."""


_state = _State()


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def _heeded() -> list[signal.Signals]:
    """The signals to handle. One that the caller ignores, as `nohup` does, stays ignored."""
    return [number for number in _SIGNALS if signal.getsignal(number) not in (signal.SIG_IGN, None)]


def _on_signal(number: int, frame: FrameType | None) -> None:
    if _state.received:
        # A second Ctrl-C must not cut the clean-up short.
        return
    _state.received = number
    for process, is_leader in _state.children.copy().items():
        _send(process, is_leader, signal.SIGTERM)
    if not _state.postponements:
        raise _Stopped


@contextmanager
def stoppable() -> Iterator[None]:
    """Handles signals inside the block. After one has come, the process ends here, even if the clean-up raises."""
    previous = {number: signal.signal(number, _on_signal) for number in _heeded()} if _is_main_thread() else {}
    try:
        yield
    finally:
        if _state.received and previous:
            for process, is_leader in _state.children.copy().items():
                _end(process, is_leader)
            leave(-_state.received)
        for number, handler in previous.items():
            signal.signal(number, handler)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Puts a stop off until the end of a short step that must not be left half done."""
    is_main = _is_main_thread()
    _state.postponements += is_main
    try:
        yield
    finally:
        _state.postponements -= is_main
    if _state.received and not (is_main and _state.postponements):
        raise _Stopped


def start_worker() -> None:
    """For a new worker process: it forgets its parent's state, and while it is idle a signal ends it in silence."""
    for number in _heeded():
        signal.signal(number, signal.SIG_DFL)
    _state.postponements = 0
    _state.children.clear()
    if _state.received:
        leave(-_state.received)


def stop_from_thread() -> NoReturn:
    """Ends this process as SIGTERM does, and without its clean-up if that is ignored or takes too long."""
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
    time.sleep(2 * _SECONDS_TO_TIDY)
    os._exit(128 + signal.SIGTERM)


def leave(status: int) -> NoReturn:
    """Ends this process with a child's exit status. For a negative status, it dies of that signal."""
    if status < 0:
        with suppress(OSError):
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    sys.exit(status if status >= 0 else 128 - status)


@contextmanager
def child(command: Sequence[str], *, has_children: bool = False, **settings: Any) -> Iterator["Popen[bytes]"]:
    """Starts a program with `Popen`'s settings. It does not outlive the block.

    A program that starts others gets a process group, so that all of them can be ended.
    """
    import subprocess

    process = None
    try:
        with uninterrupted():
            try:
                process = subprocess.Popen(command, process_group=0 if has_children else None, **settings)
            except OSError as error:
                raise LowerError(f"cannot run {command[0]}: {error.strerror}") from None
            _state.children[process] = has_children
        yield process
    finally:
        if process is not None:
            _end(process, has_children)
            _state.children.pop(process, None)


def _end(process: "Popen[bytes]", is_leader: bool) -> None:
    """SIGTERM comes first, since it lets LLVM's programs remove their half-written outputs."""
    from subprocess import TimeoutExpired

    if process.returncode is not None:
        return
    _send(process, is_leader, signal.SIGTERM)
    with suppress(TimeoutExpired):
        process.wait(_SECONDS_TO_TIDY)
    _send(process, is_leader, signal.SIGKILL)
    process.wait()


def _send(process: "Popen[bytes]", is_leader: bool, number: int) -> None:
    with suppress(ProcessLookupError):
        if is_leader:
            os.killpg(process.pid, number)
        else:
            process.send_signal(number)
