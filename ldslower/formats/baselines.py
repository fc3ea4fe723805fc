"""Baselines: the figures to which the pytest plugin holds a module's kernels.

People read these files in diffs and merge them, so each figure and each variable has a line, and there is no checksum.
"""

import json

import msgspec

from ldslower.formats.documents import read_document
from ldslower.formats.lint import Verdict

FORMAT = "ldslower-baseline"
VERSION = 2
SUFFIX = ".baseline.json"


class Variable(msgspec.Struct, frozen=True, omit_defaults=True):
    """Where a variable or a promoted alloca lies. It explains a change, and is not itself held to anything."""

    address: int
    size: int
    shares_with: tuple[str, ...] = ()


class Kernel(msgspec.Struct, frozen=True):
    """One kernel's figures. Scratch is None where llc does not know it."""

    processor: str
    lds: int
    scratch: int | None
    occupancy: int
    variables: dict[str, Variable]
    dynamic_lds: int | None = None
    """What the launch adds to `lds`. None if that is not known, as in every baseline of version 1."""
    races: Verdict | None = None
    """Lint's verdict. None for a kernel without LDS or without the rule `race`, and in version 1."""
    bank_cycles: int | None = None
    """The predicted LDS cycles of one work-group. None in every baseline of version 1."""


class _Baseline(msgspec.Struct):
    kernels: dict[str, Kernel]


def encode(kernels: dict[str, Kernel]) -> bytes:
    plain = {name: msgspec.to_builtins(kernel) for name, kernel in sorted(kernels.items())}
    return (_as_lines({"format": FORMAT, "version": VERSION, "kernels": plain}) + "\n").encode()


def _as_lines(value: object, depth: int = 0) -> str:
    """JSON with a line for each entry, down to the variables."""
    if not isinstance(value, dict) or not value or depth == 4:
        return json.dumps(value, ensure_ascii=False)
    indent = "  " * depth
    entries = [f"{indent}  {_as_lines(key)}: {_as_lines(inner, depth + 1)}" for key, inner in value.items()]
    return "{\n" + ",\n".join(entries) + f"\n{indent}}}"


def decode(data: bytes) -> dict[str, Kernel]:
    return read_document(data, FORMAT, VERSION, "baseline", _Baseline).kernels
