"""Summary files and plan files: one line of JSON, with the format's name, its version and a checksum."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec

from ldslower.errors import LowerError
from ldslower.formats import migrations, schemas

Content = TypeVar("Content")


@dataclass(frozen=True)
class Format:
    """Writes and reads any value that has the fields of its schema. It reads every version up to its own."""

    kind: str
    version: int
    schema: type
    upgrade: Callable[[Any], None]
    """Brings content of an earlier version to this one, in place."""

    def encode(self, content: object) -> bytes:
        plain = self._conformed(msgspec.to_builtins(content))
        head = {"format": f"ldslower-{self.kind}", "version": self.version, "checksum": _checksum(plain)}
        return _as_json({**head, self.kind: plain}) + b"\n"

    def decode(self, data: bytes, into: type[Content], remedy: str) -> Content:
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
            if document["version"] < self.version:
                self.upgrade(document[self.kind])
            return msgspec.convert(self._conformed(document[self.kind]), into)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError, msgspec.ValidationError) as error:
            raise LowerError(f"it is not a whole {self.kind} file ({error}); {remedy}") from None

    def _conformed(self, plain: object) -> object:
        """Checks the fields against the schema, and fills in those that an older version lacks."""
        return msgspec.to_builtins(msgspec.convert(plain, self.schema))


SUMMARY = Format("summary", 3, schemas.Summary, migrations.upgrade_summary)
PLAN = Format("plan", 3, schemas.Plan, migrations.upgrade_plan)


def _as_json(content: object) -> bytes:
    # The standard encoder also takes the file names that are not UTF-8.
    return json.dumps(content, separators=(",", ":")).encode()


def _checksum(content: object) -> str:
    """A changed digit would still be valid JSON, and a wrong address."""
    return hashlib.sha256(_as_json(content)).hexdigest()[:16]
