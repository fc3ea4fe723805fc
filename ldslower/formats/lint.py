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


class _Kernel(msgspec.Struct):
    kernel: str
    module: str
    launch: tuple[int, int, int]
    is_guess: bool
    coverage: float
    is_complete: bool
    processor: str
    wave_size: int


class _Document(msgspec.Struct):
    findings: tuple[_Finding, ...]
    kernels: tuple[_Kernel, ...]


def encode(diagnosis: object) -> str:
    """Takes the fields above from the attributes of the same names. Other attributes are not written."""
    document = msgspec.convert(diagnosis, _Document, from_attributes=True)
    return json.dumps({"format": FORMAT, "version": VERSION, **msgspec.to_builtins(document)}, indent=1)
