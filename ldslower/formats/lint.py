"""Lint's JSON. docs/lint.md gives the meaning of each field. Within one version, fields may only be added."""

import json

import msgspec

FORMAT = "ldslower-lint"
VERSION = 1


class _Note(msgspec.Struct):
    file: str
    line: int
    column: int
    message: str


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
    processor: str
    wave_size: int


class _Document(msgspec.Struct):
    findings: tuple[_Finding, ...]
    kernels: tuple[Examined, ...]


def encode(diagnosis: object) -> str:
    """Takes the fields above from the attributes of the same names. Other attributes are not written."""
    document = msgspec.convert(diagnosis, _Document, from_attributes=True)
    return json.dumps({"format": FORMAT, "version": VERSION, **msgspec.to_builtins(document)}, indent=1)
