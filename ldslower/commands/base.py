"""What all commands have in common: how they start, fail and print."""

import gc
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

import click

from ldslower.errors import LowerError, printable
from ldslower.report.forms import Form, form_of
from ldslower.toolchain.stopping import stoppable

if TYPE_CHECKING:
    from ldslower.layout.plan.planner import Planned

SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 110}
_MOST_NOTES = 20


@contextmanager
def one_error() -> Iterator[None]:
    """Turns a `LowerError`, or a refusal of the system such as a full disk, into one message and exit status 1."""
    try:
        yield
        return
    except LowerError as error:
        message = str(error)
    except MemoryError:
        message = "there is not enough memory"
    except OSError as error:
        message = ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
    with suppress(OSError):
        click.echo(f"ldslower: error: {printable(message)}", err=True)
    sys.exit(1)


class Command(click.Command):
    """Ends without a traceback on bad input, and on a signal."""

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        for parameter in self.params:
            if isinstance(parameter.type, click.Choice):
                parameter.type.case_sensitive = False

    def main(self, *arguments: Any, **settings: Any) -> Any:
        with stoppable(), one_error():
            return super().main(*arguments, **settings)

    def invoke(self, context: click.Context) -> Any:
        for name in context.params.get("inputs", ()):
            if name.startswith("@") and not os.path.lexists(name):
                raise LowerError(f"{name}: there is neither a file of arguments {name[1:]} nor a module {name}")
        # NumPy would start a thread for each core, for linear algebra that nothing here uses.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        # The process is short, and makes little garbage but many objects for the collector to walk.
        gc.disable()
        try:
            return _with_room_for_calls(super().invoke, context)
        finally:
            gc.freeze()
            gc.enable()


def _with_room_for_calls(invoke: Callable[[click.Context], Any], context: click.Context) -> Any:
    """CPython keeps frames in blocks of 16 KB, and maps and unmaps one each time that a call crosses into it.

    Code that recurses with a kernel's calls can lose a quarter of its time to that. This function claims a large frame,
    which gets a block with room for all the calls below it.
    """
    return invoke(context)


_with_room_for_calls.__code__ = _with_room_for_calls.__code__.replace(co_stacksize=1 << 16)


def report_form(path: str) -> Form:
    form = form_of(path)
    if form is None:
        raise click.UsageError(f"The name of a report must end in .txt, .json or .html, unlike {printable(path)}.")
    return form


def show_lines(lines: Iterable[object]) -> None:
    """Writes a command's result to standard output."""
    from ldslower.toolchain import storage

    storage.write_all({"-": "".join(f"{line}\n" for line in lines)})


def show_notes(notes: Sequence[str], verbose: bool = True) -> None:
    shown = notes if verbose else notes[:_MOST_NOTES]
    hidden = len(notes) - len(shown)
    for note in (*shown, *[f"{hidden} more notes; -v shows them all"] * bool(hidden)):
        click.echo(f"ldslower: note: {printable(note)}", err=True)


def tell(planned: "Planned", verbose: bool) -> None:
    show_notes(planned.notes, verbose)
    for kernel in planned.plan.kernels if verbose else ():
        click.echo(printable(kernel.describe()), err=True)
