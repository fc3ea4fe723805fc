"""Gives reports and errors their source positions. Nothing is looked up, or even imported, until one is made."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ldslower.decisions import ExplainedError, Mention
from ldslower.driver.steps import Input
from ldslower.errors import LowerError

if TYPE_CHECKING:
    from ldslower.report.sources import Sources


def sources_of(inputs: Iterable[Input]) -> "Sources":
    from ldslower.report.sources import ModuleSources, Sources

    return Sources(ModuleSources(one.name, one.text, one.analyses) for one in inputs)


@contextmanager
def locating(open_inputs: Callable[[], Iterable[Input]]) -> Iterator[None]:
    """Gives the instructions that an error mentions their positions."""
    try:
        yield
    except ExplainedError as error:
        if not any(isinstance(part, Mention) and part.instruction is not None for part in error.reason.parts):
            raise
        raise LowerError(sources_of(open_inputs()).located(error.reason)) from error
