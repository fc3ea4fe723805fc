"""Keeps a load's destination out of reach until an `s_waitcnt` covers the load.

A wave has two counters of outstanding operations, and `s_waitcnt` waits until each is at most some number.

- `vmcnt` counts global, scratch and buffer operations, stores and direct-to-LDS loads included. They finish in order.
- `lgkmcnt` counts LDS operations, which finish in order, and scalar loads, which finish in any order.
- A flat operation raises both, and finishes in any order. It needs the counter of each memory that its lanes reached.

So a wait for 0 covers everything on that counter. A wait for N covers an ordered operation if N ordered ones follow it,
for otherwise all N + 1 would be outstanding. It covers no unordered one, and those do not count among the N.

Every operation finishes as late as these rules allow. The data is written at once, but until then it is a fault to read
or overwrite it, so nobody can tell. Only a later load that finishes in order with it may have the same destination.
"""

from collections import deque
from enum import Enum

from .faults import MissingWait
from .syntax import register_name


class Queue(Enum):
    """A kind of operation, with its counter and whether it finishes in order."""

    VECTOR_MEMORY = "vmcnt", True, "vector memory"
    FLAT_TO_MEMORY = "vmcnt", False, "flat"
    LDS = "lgkmcnt", True, "LDS"
    FLAT_TO_LDS = "lgkmcnt", False, "flat"
    SCALAR_MEMORY = "lgkmcnt", False, "scalar"

    def __init__(self, counter, is_ordered, description):
        self.counter, self.is_ordered, self.description = counter, is_ordered, description


class Outstanding:
    """The unfinished memory operations of one wave."""

    def __init__(self):
        self.registers = {}  # from the number of a pending register to the queue of each load that will write it
        self._queues = {queue: deque() for queue in Queue}

    def issue(self, queues, destination=(), on_finish=None):
        """`destination` numbers the registers that it loads. It finishes when each of `queues` is covered."""
        for number in destination:
            if any(not earlier.is_ordered or [earlier] != queues for earlier in self.registers.get(number, ())):
                self.refuse([number])
        for queue in queues:
            self._queues[queue].append((destination, on_finish))
            for number in destination:
                self.registers.setdefault(number, []).append(queue)

    def wait(self, counter, count):
        for queue, operations in self._queues.items():
            if operations and queue.counter == counter and (queue.is_ordered or count == 0):
                while len(operations) > count:
                    self._finish(queue, *operations.popleft())

    def _finish(self, queue, destination, on_finish):
        for number in destination:
            self.registers[number].remove(queue)
            if not self.registers[number]:
                del self.registers[number]
        if on_finish:
            on_finish()

    def has_lds_operations(self):
        return bool(self._queues[Queue.LDS] or self._queues[Queue.FLAT_TO_LDS])

    def refuse(self, used):
        number = min(self.registers.keys() & used)
        queue = self.registers[number][0]
        name = register_name(number)
        raise MissingWait(f"{name} is used before {queue.counter} covers its {queue.description} load")
