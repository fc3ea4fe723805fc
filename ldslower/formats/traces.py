"""A trace: a kernel reduced to its LDS accesses and its synchronisation, with the callees that matter inlined."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import msgspec

from ldslower.decisions import Reason

StepKind = Literal[
    "point", "access", "release", "acquire", "fence", "barrier", "signal", "wait", "drain", "marker", "skew"
]
"""
point    Nothing happens.
access   Reads and writes, in no known order. All the code under one divergent branch is one such step.
fence    Both a release and an acquire that order LDS within the work-group.
barrier  A signal and a wait.
drain    Waits for the wave's asynchronous copies.
marker   The user's word that the values in `writes` are not needed any more.
skew     A barrier that only some waves may reach. From here on the waves may be any number of barriers apart.
"""

Extent = Literal["", "instruction", "call", "late call", "branch"]
"""What a step stands for: one instruction, one call, or all the code under a divergent branch. Empty if unknown.

A late call would have been inlined, had the trace not reached `MOST_STEPS` before it.
"""

MOST_STEPS = 20_000

Site = tuple[int, int]
"""A function and an instruction's index in it. Function 0 is the kernel, and the others are the trace's `followed`."""


class Step(msgspec.Struct, frozen=True, gc=False):
    """One node of a trace. It names variables by their indices in the trace's `variables`."""

    kind: StepKind
    successors: tuple[int, ...] = ()
    reads: tuple[int, ...] = ()
    writes: tuple[int, ...] = ()
    rewrites: tuple[int, ...] = ()
    """Those of `writes` in which each work-item writes the very same bytes every time it runs this step."""
    copies: tuple[int, ...] = ()
    """Accessed by an asynchronous copy that starts here. They are in `reads` and `writes` too."""
    position: int | None = None
    """The instruction of the kernel before which a barrier could go, to come just before this step."""
    extent: Extent = ""
    """This field and those below only serve to word reasons."""
    site: Site | None = None
    """The instruction, the call or the branch. For a skew under a branch, the barrier."""
    accesses: tuple[tuple[int, Site], ...] = ()
    """For each variable that the step accesses, one place where it does: a read, if there is one."""


@dataclass(frozen=True)
class Trace:
    """All work-items of a group take the same path through the steps, from step 0."""

    variables: tuple[str, ...]
    steps: tuple[Step, ...]
    always_live: tuple[tuple[str, Reason], ...] = ()
    """Variables whose accesses the steps do not all show, each with the reason."""
    followed: tuple[str, ...] = ()
    """The functions whose bodies were read."""
    unfollowed: tuple[str, ...] = ()
    """Callees whose bodies were not."""


TraceOf = Callable[[str], Trace | Reason]
"""Gives the trace of the kernel of that name, or says why it has none."""
