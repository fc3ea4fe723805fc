"""Summary files and plan files: JSON, each with its format's name and version. See docs/formats.md."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import msgspec

from ldslower.errors import LowerError
from ldslower.formats import schemas
from ldslower.link.symbols import Symbol, scope_of
from ldslower.plan.edits import ModulePlan
from ldslower.plan.planner import Hints, Planned
from ldslower.summary.model import ModuleSummary

Content = TypeVar("Content")

SUMMARY_VERSION = 2
PLAN_VERSION = 2
PLAN_SUFFIX = ".plan.json"


@dataclass(frozen=True)
class PlanFile:
    """One module's plan, and what a later `plan --previous` needs besides."""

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


def _encode(kind: str, version: int, schema: type, content: object) -> bytes:
    plain = msgspec.to_builtins(msgspec.convert(msgspec.to_builtins(content), schema))
    return (
        _as_json({"format": f"ldslower-{kind}", "version": version, "checksum": _checksum(plain), kind: plain}) + b"\n"
    )


def _decode(kind: str, version: int, schema: type, type: type[Content], data: bytes, remedy: str) -> Content:
    try:
        document = json.loads(data)
        if not isinstance(document, dict) or document.get("format") != f"ldslower-{kind}":
            raise LowerError(f"it is not a {kind} file; {remedy}")
        if document.get("version") not in range(1, version + 1):
            raise LowerError(
                f"it has version {document.get('version')} of the format, "
                f"and this ldslower reads 1 to {version}; {remedy}"
            )
        if document.get("checksum") != _checksum(document.get(kind)):
            raise LowerError(f"it was changed or damaged after it was written; {remedy}")
        return msgspec.convert(msgspec.to_builtins(msgspec.convert(document.get(kind), schema)), type)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise LowerError(f"it is not a whole {kind} file ({error}); {remedy}") from None


def encode_summary(summary: ModuleSummary) -> bytes:
    return _encode("summary", SUMMARY_VERSION, schemas.Summary, summary)


def decode_summary(data: bytes) -> ModuleSummary:
    return _decode(
        "summary", SUMMARY_VERSION, schemas.Summary, ModuleSummary, data, "make it with `ldslower summarize`"
    )


def encode_plans(planned: Planned) -> dict[str, bytes]:
    """By file name."""
    files = {}
    for unit, module in zip(planned.program.units, planned.modules, strict=True):
        internal = tuple(fixed.name for fixed in module.fixed if unit.symbols[fixed.name].scope)
        files[module.name + PLAN_SUFFIX] = _encode(
            "plan", PLAN_VERSION, schemas.Plan, PlanFile(module, unit.scope, internal)
        )
    return files


def decode_plan(data: bytes, is_previous: bool = False) -> PlanFile:
    remedy = "delete it, or run once without --previous" if is_previous else "make it with `ldslower plan`"
    return _decode("plan", PLAN_VERSION, schemas.Plan, PlanFile, data, remedy)


def hints_from(previous: list[PlanFile], summaries: Sequence[ModuleSummary]) -> Hints:
    """A module's scope can change with an edit, so its previous plan is found by its name."""
    addresses, kernel_ids = {}, {}
    scopes = {summary.name: scope_of(summary, len(summaries)) for summary in summaries}
    for file in previous:
        scope = scopes.get(file.module.name, file.scope)
        for fixed in file.module.fixed:
            addresses[Symbol(scope if fixed.name in file.internal else "", fixed.name)] = fixed.address
        for kernel in file.module.kernels:
            if kernel.kernel_id is not None:
                kernel_ids[Symbol(scope, kernel.name)] = kernel.kernel_id
    return Hints(addresses, kernel_ids)
