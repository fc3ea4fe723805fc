"""What the user can choose. Each field is the command-line option of the same name."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

from ldslower.errors import LowerError

Strategy = Literal["auto", "hybrid", "table", "module", "kernel"]
Verification = Literal["llc", "ir", "none"]

_SIZE = r"([1-9][0-9]{0,9})"
_LAUNCH = re.compile(rf"(.+)={_SIZE}(?:x{_SIZE}(?:x{_SIZE})?)?", re.DOTALL)
_DYNAMIC_SIZE = re.compile(r"(?:(.+)=)?\+?([0-9]{1,18})", re.DOTALL)


@dataclass(frozen=True, kw_only=True)
class Options:
    """The choices for one lowering. A value out of range raises `LowerError` at once."""

    mtriple: str | None = None
    mcpu: str | None = None
    mattr: str = ""
    strategy: Strategy = "auto"
    super_align: bool = True
    promote: bool = True
    overlay: bool = True
    distribute: bool = False
    zero_init: bool = False
    whole_program: bool = False
    tune: bool = False
    max_lds: int | None = None
    dynamic_lds: int | Sequence[int | str] | Mapping[str, int] | None = None
    """One figure for all kernels, or any of `BYTES` and `KERNEL=BYTES`, or a mapping from patterns to bytes."""
    min_occupancy: int | None = None
    verify: Verification = "llc"
    llc: str | None = None
    launch: Sequence[str] | Mapping[str, int | str | Sequence[int]] = ()
    """Each as `KERNEL=X[xY[xZ]]`, or a mapping from patterns to sizes."""
    ignore_unmatched: bool = False
    compare: bool = False
    """Has llc compile the input as well, even if no kernel departs from LLVM's layout."""
    relayout: bool = False

    def __post_init__(self) -> None:
        for name, choices in (("strategy", get_args(Strategy)), ("verify", get_args(Verification))):
            if getattr(self, name) not in choices:
                raise LowerError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}")
        for name in ("max_lds", "min_occupancy"):
            if (getattr(self, name) or 0) < 0:
                raise LowerError(f"{name} must not be negative")
        # Tuples keep the value hashable.
        object.__setattr__(self, "launch", _as_arguments(self.launch))
        if self.dynamic_lds is not None and not isinstance(self.dynamic_lds, int):
            object.__setattr__(self, "dynamic_lds", _as_arguments(self.dynamic_lds))
        _ = self.launches, self.dynamic_sizes

    @cached_property
    def launches(self) -> tuple[tuple[str, tuple[int, int, int]], ...]:
        """Each pattern of `launch`, with its sizes."""
        launches = []
        for argument in _as_arguments(self.launch):
            found = _LAUNCH.fullmatch(argument)
            if found is None:
                raise LowerError(f"a launch is written KERNEL=X[xY[xZ]], with sizes from 1, not {argument!r}")
            launches.append((found[1], (int(found[2]), int(found[3] or 1), int(found[4] or 1))))
        return tuple(launches)

    @cached_property
    def dynamic_sizes(self) -> tuple[tuple[str | None, int], ...]:
        """Each pattern of `dynamic_lds`, with its bytes. None stands for the kernels that no pattern matches."""
        sizes = []
        for argument in () if self.dynamic_lds is None else _as_arguments(self.dynamic_lds):
            found = _DYNAMIC_SIZE.fullmatch(argument)
            if found is None:
                raise LowerError(f"dynamic_lds must not be negative, and is written [KERNEL=]BYTES, not {argument!r}")
            sizes.append((found[1], int(found[2])))
        return tuple(sizes)


def _as_arguments(given: int | str | Sequence[object] | Mapping[str, object]) -> tuple[str, ...]:
    """Spells a value as the command line would."""
    if isinstance(given, Mapping):
        return tuple(f"{pattern}={_spelled(value)}" for pattern, value in given.items())
    return (str(given),) if isinstance(given, int | str) else tuple(map(str, given))


def _spelled(value: object) -> str:
    return "x".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
