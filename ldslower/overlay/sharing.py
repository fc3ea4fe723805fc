"""Decides which variables of a kernel may share bytes, and whether new barriers are worth their cost."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

from ldslower.caching import cached_property
from ldslower.formats.traces import Trace
from ldslower.overlay.conflicts import Compatible, Conflict, Conflicts, Pair

_MOST_VARIABLES_FOR_BARRIERS = 32
"""Each barrier that is tried costs a packing of the frame. The bound doubles for a kernel that does not fit yet."""


@dataclass(frozen=True)
class Sharing:
    """What is safe once the `barriers` are inserted."""

    barriers: tuple[int, ...]
    compatible: Compatible
    most_variables: int = 0
    """If not 0, no new barrier was tried, because the kernel has more variables than this."""


@dataclass(frozen=True)
class KeptApart:
    """Yields the names of each pair of variables that share no bytes, with the reason.

    The pairs are many, and only reports and errors ask for them, so they are not worked out before.
    """

    trace: Trace | None = None
    names: tuple[tuple[int, str], ...] = ()
    """Each eligible variable's index in the trace, and its name."""
    barriers: tuple[int, ...] = ()
    most_variables: int = 0
    without_gain: tuple[tuple[str, str], ...] = ()
    """The pairs that could share bytes, where the planner has found that it does not pay."""

    @cached_property
    def _conflicts(self) -> dict[Pair, Conflict]:
        return Conflicts(self.trace).reasons(self.barriers) if self.trace else {}

    def __iter__(self) -> Iterator[tuple[str, str, Conflict]]:
        pending = Conflict("pending", most_variables=self.most_variables)
        for (first, first_name), (second, second_name) in combinations(self.names, 2):
            if conflict := self._conflicts.get((min(first, second), max(first, second))):
                yield first_name, second_name, pending if conflict.cause == "pending" else conflict
        yield from ((*pair, Conflict("no gain")) for pair in self.without_gain)


def choose_sharing(
    trace: Trace, eligible: Sequence[int], merit_of: Callable[[Compatible], int], most_merit: int
) -> Sharing:
    """`merit_of` rates the frame with just that sharing. It gives 0 if that frame does not fit."""
    conflicts, merit = Conflicts(trace), cache(merit_of)
    if conflicts.is_hopeless(eligible):
        return Sharing((), ())

    def sharing(barriers: Collection[int]) -> Sharing:
        return Sharing(tuple(barriers), conflicts.compatible(eligible, barriers))

    plain = sharing(())
    without = merit(plain.compatible)
    if without >= most_merit or not (positions := conflicts.barrier_positions()):
        return plain
    if len(eligible) > (most := _MOST_VARIABLES_FOR_BARRIERS * (1 if without else 2)):
        return Sharing((), plain.compatible, most)
    best = merit(sharing(positions).compatible)
    if best <= without:
        return plain
    return sharing(_fewest(positions, lambda barriers: merit(sharing(barriers).compatible) >= best))


def _fewest(positions: list[int], is_enough: Callable[[list[int]], bool]) -> list[int]:
    """A subset that is still enough, and from which no position can go.

    It tries to drop all, then halves, and so on.
    """
    kept, runs = positions, [positions]
    while runs:
        run = runs.pop()
        trial = sorted(set(kept) - set(run))
        if is_enough(trial):
            kept = trial
        elif len(run) > 1:
            runs += [run[: len(run) // 2], run[len(run) // 2 :]]
    return kept
