"""The list of rules. Each is one file in this folder, named after the rule, which defines `RULE`.

A file whose name starts with `_` holds what several rules share.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from ldslower.lint.subject import Subject, Violation

NAMES = (
    "race",
    "missing-wait",
    "out-of-bounds",
    "uninitialized-read",
    "divergent-barrier",
    "lane-race",
    "unfenced-barrier",
    "bank-conflict",
    "lds-limit",
)


@dataclass(frozen=True)
class Rule:
    """All that there is to one rule."""

    name: str
    severity: Literal["error", "warning"]
    """An error fails `lint`, unless it rests on a guessed launch."""
    explanation: str
    """In Markdown: what it finds, why that is bad, and what it leaves out."""
    example: str
    """An OpenCL kernel with one finding, on the line that has a comment."""
    check: Callable[["Subject"], Iterable["Violation"]]

    @property
    def manual(self) -> str:
        """What `--explain` prints, and the rule's section of docs/lint.md."""
        heading = f"### `{self.name}`\n\nSeverity: {self.severity}."
        return f"{heading}\n\n{self.explanation.strip()}\n\n```c\n{self.example.strip()}\n```"


def rule_named(name: str) -> Rule:
    """A rule's file imports NumPy, so it is loaded only here: every command checks its options against `NAMES`."""
    rule: Rule = import_module(f"{__name__}.{name.replace('-', '_')}").RULE
    return rule
