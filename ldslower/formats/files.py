"""Summary files and plan files: one line of JSON, with the format's name, its version and a checksum.

The classes in `summaries.py` and `plans.py`, and those that they hold, are the format. A change to their fields needs
a new version, a sample in tests/formats, and a way to read the old version. tests/formats also lists the fields.
"""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import msgspec

from ldslower.errors import LowerError
from ldslower.formats.migrations import upgrade_summary
from ldslower.formats.plans import PlanFile
from ldslower.formats.summaries import ModuleSummary

Content = TypeVar("Content")


@dataclass(frozen=True)
class Format(Generic[Content]):
    """Writes and reads one kind of file. It reads every version up to its own."""

    kind: str
    version: int
    schema: type[Content]
    command: str
    """The subcommand that writes such files."""
    upgrade: Callable[[Any], None] | None = None
    """Brings content of an earlier version to this one, in place."""

    def encode(self, content: Content) -> bytes:
        plain = msgspec.to_builtins(content)
        head = {"format": f"ldslower-{self.kind}", "version": self.version, "checksum": _checksum(plain)}
        return _as_json({**head, self.kind: plain}) + b"\n"

    def decode(self, data: bytes, remedy: str = "") -> Content:
        remedy = remedy or f"make it with `ldslower {self.command}`"
        try:
            document = json.loads(data)
            if not isinstance(document, dict) or document.get("format") != f"ldslower-{self.kind}":
                raise LowerError(f"it is not a {self.kind} file; {remedy}")
            if document.get("version") not in range(1, self.version + 1):
                raise LowerError(
                    f"it has version {document.get('version')} of the format, "
                    f"and this ldslower reads 1 to {self.version}; {remedy}"
                )
            if document.get("checksum") != _checksum(document.get(self.kind)):
                raise LowerError(f"it was changed or damaged after it was written; {remedy}")
            if document["version"] < self.version and self.upgrade:
                self.upgrade(document[self.kind])
            return msgspec.convert(document[self.kind], self.schema)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError, msgspec.ValidationError) as error:
            raise LowerError(f"it is not a whole {self.kind} file ({error}); {remedy}") from None


SUMMARY = Format("summary", 3, ModuleSummary, "summarize", upgrade_summary)
PLAN = Format("plan", 3, PlanFile, "plan")


def _as_json(content: object) -> bytes:
    # The standard encoder also takes the file names that are not UTF-8.
    return json.dumps(content, separators=(",", ":")).encode()


def _checksum(content: object) -> str:
    """A changed digit would still be valid JSON, and a wrong address."""
    return hashlib.sha256(_as_json(content)).hexdigest()[:16]
