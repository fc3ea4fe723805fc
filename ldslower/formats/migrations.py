"""Turns the content of summaries and plans of versions 1 and 2 into that of version 3.

Fields that were added need nothing here, since `schemas` gives each a default. These are the ones that were retired.
"""

from typing import Any


def upgrade_summary(summary: Any) -> None:
    for function in summary["functions"]:
        function.pop("fills_lds_after_branch", None)
        if not function["is_definition"]:
            function["may_fill_lds"] = False


def upgrade_plan(plan: Any) -> None:
    """Version 2 kept the waits of direct-to-LDS loads through alias metadata. `apply` now states them in any plan."""
    for field in ("unscoped", "not_inlining", "has_variables"):
        plan["module"].pop(field, None)
