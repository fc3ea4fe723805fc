"""Starts the command, as `python -m ldslower` and as the installed script."""

import signal


def run() -> None:
    # Until the command has loaded there is nothing to clean up, so Ctrl-C may end it at once, without a traceback.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    from ldslower.cli import main

    main(prog_name="ldslower")


if __name__ == "__main__":
    run()
