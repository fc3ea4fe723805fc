"""Gives work-items their turns, opens barriers, and carries out cross-lane operations."""

import ctypes
from array import array

from .faults import Hang
from .runtime import AT_RENDEZVOUS, DONE, LANE_BYTES, READY

ORDERS = ("forwards", "backwards", "shuffled")
MEET, READ_LANE, READ_FIRST_LANE, PERMUTE, BALLOT = range(5)
# How many turns work-items may spend polling while none of them ends, meets a barrier or passes one.
PATIENCE = 4096


def run_group(runtime, count, wave, order, random):
    """Returns when all work-items have ended, or one has recorded a fault."""
    if order not in ORDERS:
        raise ValueError(f"the order must be one of {ORDERS}")
    items = array("I", range(count) if order == "forwards" else reversed(range(count)))
    ctypes.memset(runtime.status, READY, count)
    ctypes.memset(runtime.signals, 0, 4 * count)
    runtime.released.value = runtime.fault[0] = 0
    runtime.start(count)
    last, idle = None, 0
    while True:
        if order == "shuffled":
            random.shuffle(items)
        # Code between a signal and its wait may overlap with what comes before or after. A pause shows the latter.
        runtime.pause_at_signal.value = random.getrandbits(1) if order == "shuffled" else order == "backwards"
        runtime.sweep(items.buffer_info()[0], count)
        status = runtime.status.raw[:count]
        if runtime.fault[0] or status.count(DONE) == count:
            return
        progress = status, runtime.released.value
        last, idle = progress, idle + 1 if progress == last and READY in status else 0
        if idle > PATIENCE:
            raise Hang(f"work-item {status.index(READY)} spins, and those that could release it do not")
        if AT_RENDEZVOUS in status:
            for first in range(0, count, wave):
                waiting = [item for item in range(first, min(first + wave, count)) if status[item] == AT_RENDEZVOUS]
                if waiting and READY not in status[first : first + wave]:
                    exchange(runtime, waiting, wave)
            continue
        arrived = min(runtime.signals[:count])
        if arrived == runtime.released.value and READY not in status:
            raise Hang("the work-items wait for each other at different barriers")
        runtime.released.value = arrived


def exchange(runtime, waiting, wave):
    """Serves the lanes at the earliest call in the text, so that lanes that went ahead are caught up with."""
    requests = {item: runtime.requests[item][:] for item in waiting}
    site, operation, _ = min(requests.values())
    values = {item % wave: runtime.lane_values[item].raw for item in waiting if requests[item][0] == site}
    ballot = sum((value[0] & 1) << lane for lane, value in values.items()).to_bytes(LANE_BYTES, "little")
    first = waiting[0] - waiting[0] % wave
    for lane in values:
        item = first + lane
        if operation == BALLOT:
            runtime.lane_values[item].raw = ballot
        elif operation == READ_FIRST_LANE:
            runtime.lane_values[item].raw = values[min(values)]
        elif operation == READ_LANE:
            runtime.lane_values[item].raw = values.get(requests[item][2] % wave, b"\xa5" * LANE_BYTES)
        elif operation == PERMUTE:
            runtime.lane_values[item].raw = values.get(requests[item][2] // 4 % wave, bytes(LANE_BYTES))
        runtime.status[item] = READY
