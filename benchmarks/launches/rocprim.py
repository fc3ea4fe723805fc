"""rocPRIM's device-wide kernels, and our own kernels that chain its block primitives."""

import struct

import numpy as np

from .table import Problem, launch, small_integers

_EMPTY_STRUCT = b"\0"
_TILE = 2048


@launch("rocprim-blocks*", "^load_sort_store$", group=(256,), grid=(2,))
def load_sort_store(random):
    keys = random.integers(-(2**31), 2**31, (2, _TILE), np.int32)
    return Problem([keys], lambda found: np.array_equal(found, np.sort(keys)))


@launch("rocprim-blocks*", "^scan_one$", group=(256,), grid=(2,))
def scan_one(random):
    tiles = small_integers(random, (2, _TILE))
    return Problem([tiles], lambda found: np.array_equal(found, tiles.cumsum(axis=1)))


@launch("rocprim-blocks*", "^scan_all$", group=(256,), grid=(2,))
def scan_all(random):
    tiles = [small_integers(random, (5, _TILE), dtype) for dtype in (np.float32, np.float64)]
    return Problem([*tiles, 5], lambda *found: np.array_equal(found, np.cumsum(tiles, axis=2)))


@launch("rocprim-reduce*", "block_reduce_kernelILb0", group=(256,), grid=(5,))
def block_reduce(random):
    values = small_integers(random, 9000, np.float64)
    return Problem([values, len(values), np.zeros(16), 0.0, _EMPTY_STRUCT], lambda _, sums: sums.sum() == values.sum())


@launch("rocprim-reduce*", "segmented_reduce", group=(256,), grid=(4,))
def segmented_reduce(random):
    values, cuts = small_integers(random, 9000, np.float64), np.array([0, 5, 700, 6000, 9000], np.int32)
    expected = np.add.reduceat(values, cuts[:-1])
    arguments = [values, np.zeros(4), cuts[:-1], cuts[1:], _EMPTY_STRUCT, 0.0]
    return Problem(arguments, lambda _, sums, *cuts: np.array_equal(sums, expected))


@launch("rocprim-reduce*", "scan_unique_counts", group=(256,))
def scan_unique_counts(random):
    counts = random.integers(0, 9, 400, np.uint32)

    def reference(starts, total):
        return np.array_equal(starts, counts.cumsum() - counts) and total[0] == counts.sum()

    return Problem([counts, np.zeros(1, np.uint32), len(counts)], reference)


@launch("rocprim-reduce*", "scan_and_scatter", group=(256,))
def scan_and_scatter_carry_outs(random):
    carries = np.zeros(300, [("value", "f8"), ("destination", "u4"), ("is_final", "u4")])
    carries["value"] = small_integers(random, 300)
    carries["destination"] = np.sort(random.integers(0, 60, 300))
    carries["is_final"] = random.integers(0, 2, 300)
    return Problem([carries, small_integers(random, 300, np.float64), np.zeros(64), _EMPTY_STRUCT, 300])


def _histogram(random, binning):
    """One row of samples, in 16 bins of 8 values each."""
    samples = random.integers(0, 128, 3000, np.int32)
    arguments = [samples, len(samples), 1, len(samples), 1, np.zeros(16, np.uint32), binning, 16]
    return Problem(arguments, lambda _, counts: np.array_equal(counts, np.bincount(samples // 8)))


@launch("rocprim-histogram", "histogram_shared.*bin_even", group=(256,), grid=(2,), dynamic_lds=64)
def histogram_even(random):
    # The last three words divide by 8: they are a multiplier, a shift and a flag.
    return _histogram(random, struct.pack("<6I", 16, 0, 128, 2**29, 0, 0))


@launch("rocprim-histogram", "histogram_shared.*bin_range", group=(256,), grid=(2,), dynamic_lds=64)
def histogram_range(random):
    levels = np.arange(0, 129, 8, dtype=np.int32)
    return _histogram(random, lambda memory: struct.pack("<I4xQ", 16, memory.put(levels)))
