"""What is known of one launch of a kernel, and who says so."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from ldslower.caching import cached_property
from ldslower.ir.debuginfo import Position

Sizes = tuple[int, int, int]


class Argument(NamedTuple):
    """A scalar in a kernel's argument. A position past the parameters stands for the whole argument segment."""

    position: int
    offset: int = 0


@dataclass(frozen=True)
class Launch:
    """None means unknown, and an argument that is not listed is unknown too. A kernel may have several launches."""

    group: Sizes | None = None
    grid: Sizes | None = None
    """In work-groups."""
    dynamic_bytes: int | None = None
    arguments: tuple[tuple[Argument, int], ...] = ()
    """The bits of each scalar that is a constant."""
    origin: Literal["option", "attribute", "program"] | None = None
    """What gives the group: the user's option, the kernel's attributes, or the program that launches the kernel."""
    site: Position | None = None
    """Where the program launches the kernel."""
    limits: tuple[tuple[Argument, int, int], ...] = ()
    """The least and the greatest value of each integer that is not a constant, but that the program bounds."""
    doubted: frozenset[Argument] = frozenset()
    """The integers of which the program rules out some values, in a way that `limits` cannot say."""

    def within_limits(self, argument: Argument, value: int) -> int:
        """The nearest value to a made-up one that the argument can have."""
        return next((min(max(value, least), most) for name, least, most in self.limits if name == argument), value)


@dataclass(frozen=True)
class Group:
    """The work-group that is simulated. Its work-items are numbered with x running fastest, as waves are formed."""

    sizes: Sizes
    wave: int
    """How many lanes a wave has."""
    processor: str
    is_guess: bool

    @cached_property
    def waves(self) -> int:
        return -(-self.count // self.wave)

    @cached_property
    def count(self) -> int:
        return self.sizes[0] * self.sizes[1] * self.sizes[2]

    @property
    def dimensions(self) -> int:
        return 3 if self.sizes[2] > 1 else 2 if self.sizes[1] > 1 else 1

    def ids(self, item: int) -> Sizes:
        return item % self.sizes[0], item // self.sizes[0] % self.sizes[1], item // (self.sizes[0] * self.sizes[1])

    def __str__(self) -> str:
        return spelled(self.sizes)


def spelled(sizes: Sizes) -> str:
    """As the options take it, without the axes at the end that have one work-item."""
    return "x".join(map(str, sizes)).removesuffix("x1").removesuffix("x1")
