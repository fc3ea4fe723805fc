"""Lint's baseline: the findings that a project knows of. docs/lint.md gives the meaning of each field."""

import json
from collections import Counter
from collections.abc import Mapping
from typing import Annotated, NamedTuple

import msgspec

from ldslower.formats.documents import read_document

FORMAT = "ldslower-lint-baseline"
VERSION = 1


class Key(NamedTuple):
    """What a finding is known by. It has no line number, so that code may move."""

    file: str
    """The one that defines the kernel, from the baseline's folder."""
    kernel: str
    """Without template arguments and parameters."""
    rule: str
    code: tuple[str, ...]
    """The text of the lines that it is about. Without the source, the name of its variable."""


class _Entry(msgspec.Struct):
    file: str
    kernel: str
    rule: str
    code: tuple[str, ...]
    count: Annotated[int, msgspec.Meta(ge=1)]


class _Document(msgspec.Struct):
    findings: tuple[_Entry, ...]


def encode(counts: Mapping[Key, int]) -> bytes:
    """Each entry has a line, since people read these files in diffs and merge them."""
    entries = ",".join(f"\n  {json.dumps({**key._asdict(), 'count': counts[key]})}" for key in sorted(counts))
    return f'{{"format": "{FORMAT}", "version": {VERSION}, "findings": [{entries}\n]}}\n'.encode()


def decode(data: bytes) -> Counter[Key]:
    entries = read_document(data, FORMAT, VERSION, "baseline of lint", _Document).findings
    return Counter({Key(entry.file, entry.kernel, entry.rule, entry.code): entry.count for entry in entries})
