"""Gives reports and errors their source positions. Nothing is looked up, or even imported, until one is made."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ldslower.driver.steps import Input
from ldslower.errors import LowerError
from ldslower.ir.sites import mentions_site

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
    except LowerError as error:
        if not mentions_site(str(error)):
            raise
        raise LowerError(sources_of(open_inputs()).located(str(error))) from error
