"""Decides which variables of a kernel may share bytes, and whether new barriers are worth their cost."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

from ldslower.formats.traces import Trace
from ldslower.overlay.conflicts import Conflict, Conflicts, Pair

_MOST_VARIABLES_FOR_BARRIERS = 32
"""Each barrier that is tried costs a packing of the frame. The bound doubles for a kernel that does not fit yet."""


@dataclass(frozen=True)
class Sharing:
    """What is safe once the `barriers` are inserted."""

    barriers: tuple[int, ...]
    reasons: dict[Pair, Conflict | None]
    """For each pair of the eligible variables, why they may not share bytes; None if they may."""

    @property
    def compatible(self) -> frozenset[Pair]:
        return frozenset(pair for pair, reason in self.reasons.items() if not reason)


def choose_sharing(
    trace: Trace, eligible: Sequence[int], merit_of: Callable[[frozenset[Pair]], int], most_merit: int
) -> Sharing:
    """`merit_of` rates the frame in which just those pairs may share bytes. It gives 0 if that frame does not fit."""
    conflicts, merit = Conflicts(trace), cache(merit_of)

    def sharing(barriers: Collection[int]) -> Sharing:
        reasons = conflicts.reasons(barriers)
        return Sharing(tuple(barriers), {pair: reasons.get(pair) for pair in combinations(eligible, 2)})

    plain = sharing(())
    without = merit(plain.compatible)
    if without >= most_merit or not (positions := conflicts.barrier_positions()):
        return plain
    if len(eligible) > (most := _MOST_VARIABLES_FOR_BARRIERS * (1 if without else 2)):
        untried = {
            pair: Conflict("pending", most_variables=most)
            for pair, why in plain.reasons.items()
            if why and why.cause == "pending"
        }
        return Sharing((), plain.reasons | untried)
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
