"""Why something was done or left alone.

Every lowering makes many reasons, and few of them are ever read. So a reason keeps the symbols and instructions that
it speaks of as data. A report words them with demangled names and source positions, and `str` as the IR spells them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from ldslower.errors import LowerError


@dataclass(frozen=True)
class Mention:
    """A function or a variable that a reason speaks of, or one instruction of a function."""

    symbol: str
    instruction: int | None = None
    """It counts from 0 and leaves out debug records, so it is the same with and without debug information."""
    is_kernel: bool = False
    """Is it introduced as a kernel? That kernel's own part of a report then calls it "the kernel"."""

    def worded(self, name: str) -> str:
        if self.instruction is not None:
            return f"instruction {self.instruction} of {name}"
        return f"kernel {name}" if self.is_kernel else name

    def __str__(self) -> str:
        return self.worded(f"@{self.symbol}")


ReasonKind = Literal["other", "alone", "too deep", "never accessed", "in registers"]
"""The reasons in a summary that the planner acts on. It only passes the others on.

alone           The kernel's module shows fewer than two of its variables without an address.
too deep        A variable can be reached by a call that is nested too deeply to be traced.
never accessed  Nothing reads or writes an alloca.
in registers    llc will keep an alloca in registers.
"""


@dataclass(frozen=True)
class Reason:
    """Make one with `because`. Code may look at `kind`, and never at the words."""

    parts: tuple[str | Mention, ...]
    kind: ReasonKind = "other"

    def worded(self, word: Callable[[Mention], str]) -> str:
        return "".join(part if isinstance(part, str) else word(part) for part in self.parts)

    def __str__(self) -> str:
        return self.worded(str)


def because(wording: str, *details: object, kind: ReasonKind = "other") -> Reason:
    """Each `{}` in the wording stands for the next detail: a `Mention`, another reason, or a plain value.

    `@{}` is short for the mention of a symbol.
    """
    parts: list[str | Mention] = []
    *leading, last = wording.split("{}")
    for words, detail in zip(leading, details, strict=True):
        if words.endswith("@"):
            parts += words[:-1], Mention(str(detail))
        elif isinstance(detail, Reason):
            parts += words, *detail.parts
        else:
            parts += words, detail if isinstance(detail, Mention) else str(detail)
    return Reason(tuple(filter(None, [*parts, last])), kind)


def kernel_named(symbol: str) -> Mention:
    return Mention(symbol, is_kernel=True)


class ExplainedError(LowerError):
    """An error that mentions instructions. Whoever has the modules can word it again, with source positions."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(str(reason))
        self.reason = reason


@dataclass(frozen=True)
class Decision:
    """What became of one variable, alloca, copy, scatter or gather."""

    function: str
    subject: str
    """What it is about, as in `%buffer` or `llvm.memcpy of 7168 bytes`."""
    done: bool
    why: Reason
    """Why not; or, when it was done, how."""

    @property
    def reason(self) -> str:
        return str(self.why)


@dataclass(frozen=True)
class Relayout:
    """What `--relayout` did about one kernel's bank conflicts. The cycles are those predicted for one work-group."""

    cycles_before: int
    cycles_after: int
    variables: tuple[Decision, ...]
    """Those that were remapped, and those that have conflicts and stay."""
