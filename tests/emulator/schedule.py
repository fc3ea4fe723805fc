"""Runs the waves of one work-group, one at a time, from barrier to barrier."""

from collections import deque

from .faults import Fault, Hang
from .state import Stop

ORDERS = ("forwards", "backwards", "random")

_TURN = 2000
"""After so many instructions the other waves get a turn, since this one may be polling for their work."""


def run_group(waves, decoder, order, random, fuel):
    group = waves[0].group
    limit = group.counts["instructions"] + fuel
    while waves:
        queue, waiting = deque(_ordered(waves, order, random)), []
        while queue:
            wave = queue.popleft()
            stop = _take_turn(wave, decoder)
            if group.counts["instructions"] > limit:
                raise Hang(f"the work-group is still running after {fuel} instructions, {decoder.describe(wave)}")
            if stop is Stop.YIELD:
                queue.append(wave)
            elif stop is Stop.BARRIER:
                waiting.append(wave)
        if waiting:
            _pass_barrier(waiting, len(waves))
        waves = sorted(waiting, key=lambda wave: wave.number)


def _ordered(waves, order, random):
    if order == "random":
        return [waves[index] for index in random.permutation(len(waves))]
    return {"forwards": waves, "backwards": waves[::-1]}[order]


def _take_turn(wave, decoder):
    stop, count, pending, visit = None, 0, wave.loads.registers, wave.group.visited.add
    try:
        while stop is None and count < _TURN:
            wave.address = wave.next_address
            execute, registers, wave.next_address = decoder[wave.address]
            if pending and not pending.keys().isdisjoint(registers):
                wave.loads.refuse(registers)
            visit(wave.address)
            stop = execute(wave)
            count += 1
    except Fault as fault:
        raise type(fault)(f"{fault}, {decoder.describe(wave)}") from None
    wave.group.counts["instructions"] += count
    return stop or Stop.YIELD


def _pass_barrier(waves, expected):
    """A wave that has ended no longer counts, as on the hardware."""
    group = waves[0].group
    group.counts["barriers"] += 1
    if len(waves) < expected or len({wave.address for wave in waves}) > 1:
        waves[0].note("waves do not meet at one barrier")
    for wave in waves:
        if wave.loads.has_lds_operations():
            wave.note("LDS operation outstanding at a barrier")
    group.lds.forget_accesses()
