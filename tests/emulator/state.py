"""What a wave and a work-group hold while they run."""

from collections import Counter
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from .bits import LANES, LOW_32, lanes_of
from .memory import BASE, GlobalMemory, Lds
from .syntax import EXEC
from .waits import Outstanding


class Stop(Enum):
    """Why a wave's turn ends. An instruction that does not end it returns None."""

    YIELD = auto()
    BARRIER = auto()
    END = auto()


@dataclass(frozen=True)
class Group:
    memory: GlobalMemory
    lds: Lds
    counts: Counter
    notes: Counter
    visited: set  # the addresses of the instructions that have run


class Wave:
    """Starts as garbage. Only `set_exec` may change EXEC, because it is kept in several forms."""

    def __init__(self, group, number, kernel, random):
        self.group, self.number = group, number
        self.address = self.next_address = kernel.entry
        self.scalars = random.integers(0, 2**32, 128).tolist()
        self.vectors = random.integers(0, 2**32, (512, 64), np.uint32)  # by register and lane; AGPRs follow VGPRs
        self.scratch = random.integers(0, 256, (64, kernel.scratch_size), np.uint8)
        self.scc = int(random.integers(2))
        self.loads = Outstanding()
        self.set_exec(0)

    def set_exec(self, mask):
        self.scalars[EXEC : EXEC + 2] = mask & LOW_32, mask >> 32
        self.exec = mask
        self.active = lanes_of(mask)
        self.lanes = LANES[self.active]

    def note(self, what):
        self.group.notes[what, self.address - BASE] += 1
