"""Reads the JSON documents that name their format and version, and that people may edit or merge."""

import json
from typing import TypeVar

import msgspec

from ldslower.errors import LowerError

Content = TypeVar("Content")


def read_document(data: bytes, name: str, newest: int, noun: str, into: type[Content]) -> Content:
    """Accepts every version up to `newest`. Errors call the document a `noun`."""
    try:
        document = json.loads(data, object_pairs_hook=_without_repeats)
        if not isinstance(document, dict) or document.get("format") != name:
            raise LowerError(f"it is not a {noun}")
        if document.get("version") not in range(1, newest + 1):
            version = json.dumps(document.get("version"))
            raise LowerError(f"it has version {version} of the format, and this ldslower reads 1 to {newest}")
        return msgspec.convert(document, into)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise LowerError(f"it is not a whole {noun} ({error})") from None


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """After a merge that kept both sides, whichever came last would otherwise win in silence."""
    entries: dict[str, object] = {}
    for key, value in pairs:
        if key in entries:
            raise ValueError(f"it has {json.dumps(key)} twice")
        entries[key] = value
    return entries
