"""The table of launches, and the decorator that adds to it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Problem:
    arguments: list
    """As the emulator takes them."""
    reference: Callable | None = None
    """Takes the buffers after the launch, and says whether they are right."""
    variables: dict = field(default_factory=dict)
    """The global variables that the host sets."""


@dataclass(frozen=True)
class Launch:
    modules: str
    """A glob on the names of the modules that hold the kernel."""
    kernel: str
    """A regular expression that matches within one kernel's symbol."""
    pose: Callable
    """Makes the `Problem` from a NumPy generator."""
    group: tuple
    grid: tuple = (1,)
    dynamic_lds: int = 0
    only: tuple | None = None
    """The ids of the work-groups to run, if not all."""

    @property
    def name(self):
        return self.pose.__name__

    @cached_property
    def problem(self):
        return self.pose(np.random.default_rng(1))

    def kernel_in(self, code):
        found = [name for name in code.kernels if re.search(self.kernel, name)]
        if len(found) != 1:
            raise LookupError(f"{len(found)} kernels match {self.kernel}")
        return found[0]

    def run(self, code, **options):
        """The options are those of `CodeObject.run`, such as `order` and `seed`."""
        options |= {"dynamic_lds": self.dynamic_lds, "only": self.only, "variables": self.problem.variables}
        return code.run(self.kernel_in(code), self.problem.arguments, self.group, self.grid, **options)

    def is_right(self, run):
        """None if there is no reference."""
        return self.problem.reference and bool(self.problem.reference(*run.buffers))


LAUNCHES = []


def launch(modules, kernel, **shape):
    def register(pose):
        LAUNCHES.append(Launch(modules, kernel, pose, **shape))
        return pose

    return register


def launches_of(module):
    return [one for one in LAUNCHES if fnmatchcase(module, one.modules)]


def small_integers(random, shape, dtype=np.float32, limit=99):
    """Sums of these are exact in floating point, whatever their order."""
    return random.integers(-limit, limit, shape).astype(dtype)


def normal(random, shape, dtype=np.float32):
    return random.normal(size=shape).astype(dtype)


def softmax(rows):
    powers = np.exp(rows - rows.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def is_close(found, expected, tolerance=1e-4):
    return np.allclose(found, expected, rtol=tolerance, atol=tolerance)
