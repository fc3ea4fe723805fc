"""The kernels in benchmarks/workloads/src that use MLIR, the ROCm device library and the OpenMP runtime."""

import struct

import numpy as np

from .table import Problem, is_close, launch, normal, small_integers


@launch("mlir-workgroup", "^transpose_reverse$", group=(16, 16))
def transpose_reverse(random):
    tile = normal(random, (16, 16))
    return Problem([0, tile, 0, 256, 1], lambda found: np.array_equal(found, tile.T[::-1, ::-1]))


@launch("ockl-collectives*", "^normalise$", group=(256,))
def normalise(random):
    values = small_integers(random, 256)
    shifted = values - values.max()
    return Problem([values], lambda found: is_close(found, shifted / shifted.sum(), 1e-6))


@launch("ockl-collectives*", "^compact$", group=(256,))
def compact(random):
    values = small_integers(random, 256)
    kept = values[:-1][values[:-1] > 0] / values.max()
    return Problem([values, np.zeros_like(values)], lambda _, found: is_close(found[: len(kept)], kept))


def _environment(memory):
    """OpenMP's first argument: two counters and a buffer, for reductions across teams."""
    return memory.put(struct.pack("<2IQ", 0, 0, memory.put(bytes(8192))))


def _heap(memory):
    """The runtime counts the size from the variable's own address, and not from the heap's."""
    return struct.pack("<2Q", memory.put(bytes(65536)), 2**32)


def _region(arguments, reference):
    return Problem([_environment, *arguments], reference, {"__omp_rtl_device_memory_pool": _heap})


@launch("openmp-*", "_axpy_", group=(256,), grid=(2,))
def axpy(random):
    x, y = small_integers(random, (2, 700))
    return _region([700, y, struct.pack("<f", 3), x], lambda found, _: np.array_equal(found, y + 3 * x))


@launch("openmp-*", "_dot_", group=(256,), grid=(2,))
def dot(random):
    x, y = small_integers(random, (2, 700), np.float64)
    return _region([700, np.zeros(1), x, y], lambda found, *_: found[0] == (x * x + 1) @ y)


@launch("openmp-*", "_normalise_rows_", group=(256,), grid=(2,))
def normalise_rows(random):
    rows = small_integers(random, (2, 300), np.float64)
    expected = rows / (rows * rows + 1).sum(axis=1, keepdims=True)
    return _region([2, 300, rows], lambda found: is_close(found, expected, 1e-12))


@launch("openmp-*", "_smooth_twice_", group=(256,), grid=(2,))
def smooth_twice(random):
    tiles = small_integers(random, (2, 256))
    expected = np.roll(tiles, 1, axis=1) + 2 * tiles + np.roll(tiles, -1, axis=1)
    return _region([2, tiles], lambda found: np.array_equal(found, expected))


@launch("openmp-*", "_dynamic_schedule_", group=(64,))
def dynamic_schedule(random):
    """One wave only. LLVM 19's runtime has a race: a wave that finds `ThreadDST` set already skips a barrier."""
    values = small_integers(random, 400, np.float64)
    return _region([len(values), values], lambda found: np.array_equal(found, values * values + 1))
