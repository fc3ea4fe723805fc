"""Lint's JSON. docs/lint.md gives the meaning of each field. A later version keeps the fields of the earlier ones.

A field has a default if a document of version 1 may lack it.
"""

import json
from typing import Literal, TypeVar

import msgspec

from ldslower.formats.documents import read_document

FORMAT = "ldslower-lint"
VERSION = 2

Content = TypeVar("Content")
Verdict = Literal["proved", "found", "undecided"]


class _Note(msgspec.Struct):
    file: str
    line: int
    column: int
    message: str
    is_call: bool = False
    is_launch: bool = False
    source_line: str = ""


class _Finding(msgspec.Struct):
    rule: str
    kernel: str
    variable: str
    file: str
    line: int
    column: int
    message: str
    is_error: bool
    rests_on_guess: bool
    module: str
    notes: tuple[_Note, ...]
    source_line: str = ""


class BlindSpot(msgspec.Struct, frozen=True, order=True):
    """A place at which the simulator could not see what happens to LDS."""

    file: str
    line: int
    column: int
    cause: str


class Place(msgspec.Struct, frozen=True):
    """Where an instruction is."""

    file: str
    line: int
    column: int
    source_line: str


class Doubt(msgspec.Struct, frozen=True):
    """Why a kernel is undecided."""

    cause: str
    message: str
    places: tuple[Place, ...]
    """The two accesses that were not told apart, or the one instruction that was not followed."""


class Examined(msgspec.Struct, frozen=True):
    """At which launch a kernel was simulated, and how much of it was seen."""

    kernel: str
    module: str
    launch: tuple[int, int, int]
    is_guess: bool
    coverage: float
    """The share of its LDS instructions that were reached, with an address."""
    is_complete: bool
    """False if the bound on work ended the simulation before the kernel's end."""
    processor: str = ""
    wave_size: int = 0
    file: str = ""
    line: int = 0
    """Where the kernel is defined."""
    blind_spots: tuple[BlindSpot, ...] = ()
    races: Verdict | None = None
    """For all launches of the kernel together. None if the rule `race` was not applied."""
    doubt: Doubt | None = None


class _Document(msgspec.Struct):
    findings: tuple[_Finding, ...]
    kernels: tuple[Examined, ...]
    waived: tuple[_Finding, ...] = ()
    known: tuple[_Finding, ...] = ()
    failures: tuple[str, ...] = ()


def encode(diagnosis: object) -> str:
    """Takes the fields above from the attributes of the same names. Other attributes are not written."""
    document = msgspec.convert(diagnosis, _Document, from_attributes=True)
    return json.dumps({"format": FORMAT, "version": VERSION, **msgspec.to_builtins(document)}, indent=1)


def decode(data: bytes, into: type[Content]) -> Content:
    return read_document(data, FORMAT, VERSION, "result of lint", into)
