"""The errors that a user sees."""

from collections.abc import Iterator
from contextlib import contextmanager

LOWER_THE_ORIGINALS = "lower the original modules together instead"
"""What to do when a lowered module cannot be completed."""


class LowerError(Exception):
    """Bad input, or a result that could not be verified. The message is written for the user."""


class ReadError(LowerError):
    """Text that our reader cannot follow. LLVM may be able to say more about it."""


@contextmanager
def naming(name: str, is_needed: bool = True) -> Iterator[None]:
    """Puts a file's name before the errors that are about it."""
    try:
        yield
    except LowerError as error:
        if not is_needed:
            raise
        raise LowerError(f"{name}: {error}") from error


def printable(text: str, kept: str = "\n\t") -> str:
    """Spells out the control characters other than `kept`, so that a name in a message cannot command the terminal."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() or letter in kept else ascii(letter)[1:-1] for letter in text)
