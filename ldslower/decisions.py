"""Why something was done or left alone, in the user's terms."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Decision:
    """What became of one variable, alloca, copy, scatter or gather."""

    function: str
    subject: str
    """What it is about, as in `%buffer` or `llvm.memcpy of 7168 bytes`."""
    done: bool
    reason: str
    """Why not; or, when it was done, how."""


@dataclass(frozen=True)
class Relayout:
    """What `--relayout` did about one kernel's bank conflicts. The cycles are those predicted for one work-group."""

    cycles_before: int
    cycles_after: int
    variables: tuple[Decision, ...]
    """Those that were remapped, and those that have conflicts and stay."""
