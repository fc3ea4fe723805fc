"""What the user can choose. Each field is the command-line option of the same name."""

from dataclasses import dataclass
from typing import Literal, get_args

from ldslower.errors import LowerError

Strategy = Literal["auto", "hybrid", "table", "module", "kernel"]
Verification = Literal["llc", "ir", "none"]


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
    dynamic_lds: int | None = None
    min_occupancy: int | None = None
    verify: Verification = "llc"
    llc: str | None = None

    def __post_init__(self) -> None:
        for name, choices in (("strategy", get_args(Strategy)), ("verify", get_args(Verification))):
            if getattr(self, name) not in choices:
                raise LowerError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}")
        for name in ("max_lds", "dynamic_lds", "min_occupancy"):
            if (getattr(self, name) or 0) < 0:
                raise LowerError(f"{name} must not be negative")
