"""Turns the content of summaries of versions 1 and 2 into that of version 3.

Most fields that were added since need nothing here, because their defaults are what an earlier file means. That is so
for all the fields of a plan. Fields that were retired are ignored.
"""

from typing import Any

from ldslower.formats.summaries import UNKNOWN_ALIGN
from ldslower.ir.lexer import STRING, pattern

# Versions 1 and 2 stored each reason as a sentence. These are the words that those releases wrote.
_MENTION = pattern(rf"(?:instruction (\d{{1,12}}) of )?@([-\w$.]*[\w$]|{STRING})")
_KINDS = {
    "reuse looks only into the kernel's own module, which uses fewer than two of its variables": "alone",
    "reuse follows calls only 24 deep, and a deeper one can reach it": "too deep",
    "it is never accessed": "never accessed",
    "llc keeps it in registers": "in registers",
}


def upgrade_summary(summary: Any) -> None:
    """Sentences become reasons, and what an earlier version did not record gets the worst answer."""
    for decision in summary["distributed"]:
        decision["why"] = _reason(decision["reason"])
    for entity in summary["globals"]:
        if entity["storage"]:
            entity["storage"].setdefault("type_align", UNKNOWN_ALIGN)
    for function in summary["functions"]:
        function.setdefault("may_fill_lds", function["is_definition"])
        function.setdefault("may_call_back", True)
        function["slice_obstacle"] = _reason(function.get("slice_obstacle", ""))
        for alloca in function["allocas"]:
            alloca["obstacle"] = _reason(alloca["obstacle"])
        if kernel := function["kernel"]:
            kernel["untraced_because"] = _reason(kernel["untraced_because"])
            if trace := kernel["trace"]:
                trace["always_live"] = [(name, _reason(sentence)) for name, sentence in trace["always_live"]]


def _reason(sentence: str) -> dict[str, object] | None:
    first, *rest = _MENTION.split(sentence)
    parts = [first]
    for index, symbol, words in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        parts += {"symbol": symbol, "instruction": index and int(index)}, words
    return {"parts": list(filter(None, parts)), "kind": _KINDS.get(sentence, "other")} if sentence else None
