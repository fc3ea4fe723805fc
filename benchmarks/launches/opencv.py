"""OpenCV's OpenCL kernels. A matrix is passed as its data, the bytes in a row, an offset, and often its size."""

import struct

import numpy as np

from .table import Problem, is_close, launch, small_integers


def _matrix(array):
    return array, array.strides[0], 0


def _picture(x, y):
    return (0.5 + 0.2 * np.sin(x * 0.21) * np.cos(y * 0.17) + 0.2 * np.sin(x * 0.09 + y * 0.13)).astype(np.float32)


def _image(pixels):
    """The emulator's stand-in for an image descriptor."""
    height, width = pixels.shape
    return lambda memory: memory.put(struct.pack("<Q2I64x", memory.put(pixels), width, height))


def _filtered(array, weights, axis):
    """Leaves out the border."""
    return np.lib.stride_tricks.sliding_window_view(array, len(weights), axis) @ np.array(weights)


@launch("opencv-pyrlk*", "^lkSparse$", group=(8, 8), grid=(4,))
def optical_flow(random):
    (y, x), move = np.mgrid[:96, :96], np.array([1.3, -0.8])
    images = _image(_picture(x, y)), _image(_picture(x - move[0], y - move[1]))
    points = random.uniform(25, 70, (4, 2)).astype(np.float32)
    outputs = points / 2, np.ones(4, np.uint8), np.zeros(4, np.float32)
    level, size, patch, window, iterations = 0, (96, 96), (8, 8), (21, 21), 30

    def reference(before, after, is_found, errors):
        return np.abs(after - before - move).max() < 0.05 and is_found.all()

    return Problem([*images, points, *outputs, level, *size, *patch, *window, iterations, 1], reference)


def _pyramid_up(random):
    source = random.integers(0, 256, (16, 16, 4), np.uint8)
    spread = np.zeros((32, 32, 4))
    spread[::2, ::2] = source
    weights = np.array([1, 4, 6, 4, 1]) / 8
    inner = _filtered(_filtered(spread, weights, 0), weights, 1)
    arguments = [*_matrix(source), 16, 16, *_matrix(np.zeros((32, 32, 4), np.uint8)), 32, 32]
    return Problem(arguments, lambda _, found: np.abs(found[2:-2, 2:-2] - inner).max() <= 0.5)


@launch("opencv-pyrup", "^pyrUp$", group=(16, 16), grid=(2, 2))
def pyramid_up(random):
    return _pyramid_up(random)


@launch("opencv-pyrup", "^pyrUp_unrolled$", group=(16, 16))
def pyramid_up_unrolled(random):
    return _pyramid_up(random)


@launch("opencv-laplacian", "^laplacian$", group=(16, 16), grid=(2, 2))
def laplacian(random):
    source = small_integers(random, (32, 32))
    padded, second, smooth = np.pad(source, 2, "edge"), (1, 0, -2, 0, 1), (1, 4, 6, 4, 1)
    expected = sum(_filtered(_filtered(padded, second, axis), smooth, 1 - axis) for axis in (0, 1))
    arguments = [*_matrix(source), 0, 32, 32, *_matrix(np.zeros_like(source)), 32, 32, 1.0, 0.0]
    return Problem(arguments, lambda _, found: is_close(found, expected))


@launch("opencv-integral", "^integral_sum_cols$", group=(16,), grid=(2,))
def integral_of_columns(random):
    source = random.integers(0, 256, (32, 32), np.uint8)
    arguments = [*_matrix(source), 32, 32, *_matrix(np.zeros((32, 32), np.int32)), *_matrix(np.zeros((32, 32)))]
    expected = [(source.T.astype(int) ** power).cumsum(axis=1) for power in (1, 2)]
    return Problem(arguments, lambda _, *found: np.array_equal(found, expected))
