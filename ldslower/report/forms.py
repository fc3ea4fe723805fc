"""The forms of a report. The command line reads this before any work, so it imports nothing heavy."""

from pathlib import PurePath
from typing import Literal

Form = Literal["text", "json", "html"]

SUFFIXES: dict[str, Form] = {".txt": "text", ".json": "json", ".html": "html", ".htm": "html"}


def form_of(path: str) -> Form | None:
    return SUFFIXES.get(PurePath(path).suffix.lower())
