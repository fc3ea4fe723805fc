"""Summary files and plan files: JSON, each with its format's name and version. See docs/formats.md."""

import hashlib
import json
from dataclasses import dataclass
from typing import TypeVar

import msgspec

from ldslower.errors import LowerError
from ldslower.link.symbols import Symbol
from ldslower.plan.edits import ModulePlan
from ldslower.plan.planner import Hints, Planned
from ldslower.summary.model import ModuleSummary

Content = TypeVar("Content")

SUMMARY_VERSION = 1
PLAN_VERSION = 1
PLAN_SUFFIX = ".plan.json"


@dataclass(frozen=True)
class PlanFile:
    module: ModulePlan
    scope: str
    """The tag of the module's internal names, with which `--previous` finds its addresses and ids again."""
    internal: tuple[str, ...] = ()
    """Which of the module's fixed variables are internal."""


def _as_json(content: object) -> bytes:
    # The standard encoder also takes the file names that are not UTF-8.
    return json.dumps(content, separators=(",", ":")).encode()


def _checksum(content: object) -> str:
    """A changed digit would still be valid JSON, and a wrong address."""
    return hashlib.sha256(_as_json(content)).hexdigest()[:16]


def _encode(kind: str, version: int, content: object) -> bytes:
    plain = msgspec.to_builtins(content)
    return (
        _as_json({"format": f"ldslower-{kind}", "version": version, "checksum": _checksum(plain), kind: plain}) + b"\n"
    )


def _decode(kind: str, version: int, type: type[Content], data: bytes, remedy: str) -> Content:
    try:
        document = json.loads(data)
        if not isinstance(document, dict) or document.get("format") != f"ldslower-{kind}":
            raise LowerError(f"it is not a {kind} file; {remedy}")
        if document.get("version") != version:
            raise LowerError(
                f"it has version {document.get('version')} of the format, and this ldslower reads {version}; {remedy}"
            )
        if document.get("checksum") != _checksum(document.get(kind)):
            raise LowerError(f"it was changed or damaged after it was written; {remedy}")
        return msgspec.convert(document.get(kind), type)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise LowerError(f"it is not a whole {kind} file ({error}); {remedy}") from None


def encode_summary(summary: ModuleSummary) -> bytes:
    return _encode("summary", SUMMARY_VERSION, summary)


def decode_summary(data: bytes) -> ModuleSummary:
    return _decode("summary", SUMMARY_VERSION, ModuleSummary, data, "make it with `ldslower summarize`")


def encode_plans(planned: Planned) -> dict[str, bytes]:
    """By file name."""
    files = {}
    for unit, module in zip(planned.program.units, planned.modules, strict=True):
        internal = tuple(fixed.name for fixed in module.fixed if unit.symbols[fixed.name].scope)
        files[module.name + PLAN_SUFFIX] = _encode("plan", PLAN_VERSION, PlanFile(module, unit.scope, internal))
    return files


def decode_plan(data: bytes, is_previous: bool = False) -> PlanFile:
    remedy = "delete it, or run once without --previous" if is_previous else "make it with `ldslower plan`"
    return _decode("plan", PLAN_VERSION, PlanFile, data, remedy)


def hints_from(previous: list[PlanFile]) -> Hints:
    addresses, kernel_ids = {}, {}
    for file in previous:
        for fixed in file.module.fixed:
            addresses[Symbol(file.scope if fixed.name in file.internal else "", fixed.name)] = fixed.address
        for kernel in file.module.kernels:
            if kernel.kernel_id is not None:
                kernel_ids[Symbol(file.scope, kernel.name)] = kernel.kernel_id
    return Hints(addresses, kernel_ids)
