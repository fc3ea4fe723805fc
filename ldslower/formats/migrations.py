"""Turns the content of summaries of versions 1 and 2 into that of version 3.

Most fields that were added since need nothing here, because their defaults are what an earlier file means. That is so
for all the fields of a plan. Fields that were retired are ignored.
"""

from typing import Any

from ldslower.formats.summaries import UNKNOWN_ALIGN


def upgrade_summary(summary: Any) -> None:
    """What an earlier version did not record gets the worst answer."""
    for entity in summary["globals"]:
        if entity["storage"]:
            entity["storage"].setdefault("type_align", UNKNOWN_ALIGN)
    for function in summary["functions"]:
        function.setdefault("may_fill_lds", function["is_definition"])
        function.setdefault("may_call_back", True)
