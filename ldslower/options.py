"""What the user can choose. Each field is the command-line option of the same name."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, get_args

from ldslower.errors import LowerError

if TYPE_CHECKING:
    from ldslower.simulate.launch import Launch

Strategy = Literal["auto", "hybrid", "table", "module", "kernel"]
Verification = Literal["llc", "ir", "none"]

_SIZE = r"([1-9][0-9]{0,9})"
_BY = r"\s*[xX,*\N{MULTIPLICATION SIGN}]\s*"
_LAUNCH = re.compile(rf"(.*\S)\s*=[\s(]*{_SIZE}(?:{_BY}{_SIZE}(?:{_BY}{_SIZE})?)?[\s)]*", re.DOTALL)
_BYTES = re.compile(
    r"\+?(?:0x(?P<hexadecimal>[0-9a-f]{1,15})"
    r"|(?P<whole>[0-9]{1,18}|[1-9][0-9]{0,2}(?:[,_][0-9]{3}){1,5}(?!\s*[km]))"
    r"(?:(?P<fraction>\.[0-9]{1,10})?\s*(?P<unit>[km])i?)?\s*(?:b|bytes?)?)"
)
_UNITS = {None: 1, "k": 1 << 10, "m": 1 << 20}


@dataclass(frozen=True, kw_only=True)
class Options:
    """The choices for one lowering. Text is read as on the command line. A bad value raises `LowerError` at once."""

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
    no_lds_in: Sequence[str] = ()
    """Patterns of the functions that a later link supplies, and that neither use LDS nor call any that does."""
    always_lower: bool = False
    """Keeps a layout that shows no gain, and never leaves a module to LLVM."""
    tune: bool = False
    max_lds: int | None = None
    dynamic_lds: int | Sequence[int | str] | Mapping[str, int] | None = None
    """One figure for all kernels, or any of `BYTES` and `KERNEL=BYTES`, or a mapping from patterns to bytes."""
    min_occupancy: int | None = None
    verify: Verification = "llc"
    llc: str | None = None
    launch: Sequence[str] | Mapping[str, int | str | Sequence[int]] = ()
    """Each as `KERNEL=X[xY[xZ]]`, or a mapping from patterns to sizes."""
    assume_launch: Sequence[str] | Mapping[str, int | str | Sequence[int | str | Sequence[int]]] = ()
    """As `launch`, but only advice to lint, reports and `relayout`. One pattern may have several shapes."""
    ignore_unmatched: bool = False
    compare: bool = False
    """Has llc compile the input as well, even if no kernel departs from LLVM's layout."""
    relayout: bool = False
    found_launches: tuple[tuple[str, tuple["Launch", ...]], ...] = ()
    """Each kernel's symbol, with the launches that `cc` has read in the host code. They are advice too."""

    def __post_init__(self) -> None:
        for name, read in _READERS.items():
            if (given := getattr(self, name)) is not None:
                object.__setattr__(self, name, read(given))
        for name, choices in (("strategy", get_args(Strategy)), ("verify", get_args(Verification))):
            if getattr(self, name) not in choices:
                raise LowerError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}")
        if self.strategy == "hybrid":
            # That is LLVM's name for the same strategy.
            object.__setattr__(self, "strategy", "auto")
        _ = self.launches, self.assumed_launches, self.dynamic_sizes

    @cached_property
    def launches(self) -> tuple[tuple[str, tuple[int, int, int]], ...]:
        """Each pattern of `launch`, with its sizes."""
        return tuple(map(_launch_in, _as_arguments(self.launch)))

    @cached_property
    def assumed_launches(self) -> tuple[tuple[str, tuple[int, int, int]], ...]:
        """Each pattern of `assume_launch`, once for each of its shapes."""
        return tuple(map(_launch_in, _as_arguments(self.assume_launch)))

    @cached_property
    def dynamic_sizes(self) -> tuple[tuple[str | None, int], ...]:
        """Each pattern of `dynamic_lds`, with its bytes. None stands for the kernels that no pattern matches."""
        sizes = []
        for argument in () if self.dynamic_lds is None else _as_arguments(self.dynamic_lds):
            pattern, sign, size = argument.rpartition("=")
            if sign and not pattern.strip():
                raise LowerError(f"dynamic_lds is written [KERNEL=]BYTES, not {argument!r}")
            sizes.append((pattern.strip() or None, bytes_in(size, "dynamic_lds")))
        return tuple(sizes)


def _launch_in(argument: str) -> tuple[str, tuple[int, int, int]]:
    found = _LAUNCH.fullmatch(argument.strip())
    if found is None:
        raise LowerError(f"a launch is written KERNEL=X[xY[xZ]], with sizes from 1, not {argument!r}")
    return found[1], (int(found[2]), int(found[3] or 1), int(found[4] or 1))


def _several_shapes(given: Sequence[str] | Mapping[str, object]) -> tuple[str, ...]:
    """In a mapping, a list of numbers is one shape, and any other list holds several."""
    if not isinstance(given, Mapping):
        return _as_arguments(given)
    arguments = list[str]()
    for pattern, value in given.items():
        shapes = value if isinstance(value, tuple | list) and not all(type(one) is int for one in value) else [value]
        arguments += (f"{pattern}={_spelled(shape)}" for shape in shapes)
    return tuple(arguments)


def bytes_in(given: object, name: str) -> int:
    """K, KB and KiB are all 1024 bytes. The comma in 1,500K may be a decimal point, so that is refused."""
    if found := _BYTES.fullmatch(_word(given)):
        if found["hexadecimal"]:
            return int(found["hexadecimal"], 16)
        size = Fraction(re.sub("[,_]", "", found["whole"]) + (found["fraction"] or "")) * _UNITS[found["unit"]]
        if size.denominator == 1:
            return int(size)
    raise LowerError(f"{name} must be a whole number of bytes that is not negative, such as 4096 or 4K, not {given!r}")


def _waves(given: object) -> int:
    if not re.fullmatch(r"\+?[0-9]{1,9}", _word(given)):
        raise LowerError(f"min_occupancy must be a whole number of waves that is not negative, not {given!r}")
    return int(_word(given))


def _word(given: object) -> str:
    return str(given).strip().lower()


def signed_features(given: str | Sequence[str]) -> str:
    """As in llc, a feature without a sign is turned on. A target id writes the sign last, as in `xnack-`."""
    features = []
    for feature in re.findall(r"[^\s,]+", _word(given if isinstance(given, str) else ",".join(given))):
        found = re.fullmatch(r"([-+]?)(\w(?:[-.\w]*\w)?)([-+]?)", feature)
        if found is None or (found[1] and found[3]):
            raise LowerError(f"a feature is written +NAME or -NAME, not {feature!r}")
        features.append((found[1] or found[3] or "+") + found[2])
    return ",".join(features)


def _as_arguments(given: int | str | Sequence[object] | Mapping[str, object]) -> tuple[str, ...]:
    """Spells a value as the command line would."""
    if isinstance(given, Mapping):
        return tuple(f"{pattern}={_spelled(value)}" for pattern, value in given.items())
    return tuple(map(str, given)) if isinstance(given, Iterable) and not isinstance(given, str) else (str(given),)


def _spelled(value: object) -> str:
    return "x".join(map(str, value)) if isinstance(value, tuple | list) else str(value)


_READERS: dict[str, Callable[[Any], object]] = {
    "no_lds_in": _as_arguments,
    **dict.fromkeys(("mtriple", "mcpu", "strategy", "verify"), _word),
    "mattr": signed_features,
    "max_lds": lambda given: bytes_in(given, "max_lds"),
    "min_occupancy": _waves,
    "llc": os.path.expanduser,
    # Tuples keep the options hashable.
    "launch": _as_arguments,
    "assume_launch": _several_shapes,
    "dynamic_lds": lambda given: given if isinstance(given, int) else _as_arguments(given),
}
"""Each turns a value as people type it into the one spelling that the rest of ldslower sees."""
