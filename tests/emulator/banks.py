"""Counts the cycles that LDS accesses spend in the banks of gfx90a and gfx942.

There are 32 banks of 4 bytes. The lanes of an access are served in phases, and a phase takes as many cycles as its
busiest bank has distinct words. Without conflicts it takes one, which is the ideal. Atomics are not counted.
"""

import numpy as np

_BANKS = 32
_WIDE_READ_PHASES = np.repeat([0, 1, 2, 3, 1, 0, 3, 2], 4)


def bank_cycles(lanes, addresses, size, is_read):
    """Returns the cycles and the ideal cycles. An access of 12 bytes has the phases of one of 16."""
    phases = _phases(lanes, size, is_read)
    words = (addresses[:, None] + np.arange(0, size, 4)) // 4
    distinct = np.unique(words * 8 + phases[:, None])
    depths = np.bincount(distinct % (8 * _BANKS), minlength=8 * _BANKS).reshape(_BANKS, 8).max(axis=0)
    return int(depths.sum()), int(np.count_nonzero(depths))


def _phases(lanes, size, is_read):
    """Each lane's phase, which is below 8."""
    if size <= 4:
        return lanes // 32
    if size == 8:
        return lanes // 16
    return _WIDE_READ_PHASES[lanes % 32] + lanes // 32 * 4 if is_read else lanes // 8
