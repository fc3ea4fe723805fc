"""Says how much lint examined and what it assumed, since no findings would otherwise look like a clean result."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ldslower.amdgpu.target import processor_named
from ldslower.formats.lint import Examined
from ldslower.lint.names import kernel_name

_MOST_PLACES_NAMED = 3

CAUSES = {
    "work": "the run reached its bound on work, and what follows was not examined",
    "synchronisation": "a call or assembly may synchronise, so no race across it is found",
    "call": "a call or assembly may access LDS, and was not followed",
    "length": "a copy or fill was not followed, as its length is unknown or too great",
    "address": "an access was left out, as its address is not known",
    "loop": "a loop was cut short, so its later trips were not examined",
    "unreached": "some LDS instructions were not reached",
}
"""The words for each kind of gap, the gravest first."""


class Gap(NamedTuple):
    """Something of one kernel that was not examined."""

    cause: str
    kernel: str
    """A short name, which the instances of a template share."""
    file: str
    line: int

    @property
    def words(self) -> str:
        return CAUSES.get(self.cause, f"something was not followed ({self.cause})")


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def assumptions(kernels: Sequence[Examined]) -> list[str]:
    """A note for each unknown processor, and one for all guessed launches."""
    unknown = sorted({kernel.processor for kernel in kernels if not processor_named(kernel.processor).is_known})
    notes = [f"{name} is unknown, so its wave size and banks are taken to be those of gfx1201" for name in unknown]
    if guessed := {(kernel.kernel, kernel.file or kernel.module) for kernel in kernels if kernel.is_guess}:
        notes.append(f"the launch of {counted(len(guessed), 'kernel')} is a guess (see -v and --assume-launch)")
    return notes


def describe(kernel: Examined) -> str:
    launch = "x".join(map(str, kernel.launch)) + " (a guess)" * kernel.is_guess
    launch += f" on {kernel.processor} with waves of {kernel.wave_size}"
    extent = f"{kernel.coverage:.0%} of its LDS instructions reached" + ", cut short" * (not kernel.is_complete)
    return f"{kernel.module}: {kernel.kernel}: launch {launch}, {extent}"


def gaps_in(kernels: Iterable[Examined]) -> list[Gap]:
    """Each once. Instructions that were not reached have no place of their own, so they get the kernel's."""
    gaps = []
    for kernel in kernels:
        label = kernel_name(kernel.kernel)
        gaps += [Gap(spot.cause, label, spot.file, spot.line) for spot in kernel.blind_spots]
        # A blind spot lowers the coverage too, and says more.
        if kernel.coverage < 1 and not kernel.blind_spots:
            gaps.append(Gap("unreached", label, kernel.file or kernel.module, kernel.line or 1))
    return list(dict.fromkeys(gaps))


def summarised(gaps: Iterable[Gap], verbose: bool = False) -> list[str]:
    """One note for each cause, however large the project. It names the first few places, or with `verbose` all."""
    by_cause: dict[str, dict[tuple[str, int], Gap]] = {cause: {} for cause in CAUSES}
    for gap in gaps:
        by_cause.setdefault(gap.cause, {}).setdefault((gap.file, gap.line), gap)
    notes = []
    for listed in (list(by_place.values()) for by_place in by_cause.values() if by_place):
        shown = listed if verbose or len(listed) == _MOST_PLACES_NAMED + 1 else listed[:_MOST_PLACES_NAMED]
        places = [f"{gap.file}:{gap.line} in {gap.kernel}" for gap in shown]
        if more := len(listed) - len(shown):
            places.append(f"and {more} more places, which -v lists")
        notes.append(f"{listed[0].words}:" + ("\n  " if places[1:] else " ").join(["", *places]))
    return notes
