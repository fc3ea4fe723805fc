"""How a proof ends when it fails."""

from typing import Literal

from ldslower.simulate.events import Site

Cause = Literal[
    "overlap",
    "address",
    "alias",
    "fence",
    "barrier",
    "bounds",
    "ragged",
    "processor",
    "call",
    "assembly",
    "copy",
    "instruction",
    "work",
]
"""docs/proofs.md says what each means."""


class UndecidedError(Exception):
    """`sites` has the two accesses that were not told apart, or the one instruction that was not followed."""

    def __init__(self, cause: Cause, *sites: Site) -> None:
        super().__init__(cause)
        self.cause = cause
        self.sites = tuple(dict.fromkeys(sites))


class Budget:
    """Counts work in steps that take about as long as one instruction, so a verdict is the same on every machine."""

    def __init__(self, most: int) -> None:
        self.spent = 0
        self._most = most

    def spend(self, work: int, site: Site) -> None:
        self.spent += work
        if self.spent > self._most:
            raise UndecidedError("work", site)
