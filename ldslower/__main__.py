"""Starts the command, as `python -m ldslower` and as the installed script."""

import os
import signal
import sys


def run() -> None:
    # Until the command has loaded there is nothing to clean up, so Ctrl-C may end it at once, without a traceback.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    _fill_closed_streams()
    from ldslower.cli import main

    try:
        main(prog_name="ldslower")
    except SystemExit as end:
        if end.code:
            _drop_unwritten_output()
        raise


def _fill_closed_streams() -> None:
    """Python has None for a closed standard stream, and the next file that is opened would take its descriptor.

    Input and output are opened the wrong way round, so that their use fails as that of a closed stream does.
    """
    for name, access, mode in (("stdin", os.O_WRONLY, "r"), ("stdout", os.O_RDONLY, "w"), ("stderr", os.O_WRONLY, "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode, errors="backslashreplace"))


def _drop_unwritten_output() -> None:
    """A write that failed has been reported. Python would try it again as it ends, and complain a second time."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


if __name__ == "__main__":
    run()
