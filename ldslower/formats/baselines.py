"""Baselines: the figures to which the pytest plugin holds a module's kernels.

People read these files in diffs and merge them, so each figure and each variable has a line, and there is no checksum.
"""

import json

import msgspec

from ldslower.errors import LowerError

FORMAT = "ldslower-baseline"
VERSION = 1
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
    try:
        document = json.loads(data, object_pairs_hook=_without_repeats)
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise LowerError("it is not a baseline")
        if document.get("version") not in range(1, VERSION + 1):
            version = json.dumps(document.get("version"))
            raise LowerError(f"it has version {version} of the format, and this ldslower reads 1 to {VERSION}")
        return msgspec.convert(document, _Baseline).kernels
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise LowerError(f"it is not a whole baseline ({error})") from None


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """A merge that kept both sides would otherwise hold the kernel to whichever came last."""
    entries: dict[str, object] = {}
    for key, value in pairs:
        if key in entries:
            raise ValueError(f"it has {json.dumps(key)} twice")
        entries[key] = value
    return entries
