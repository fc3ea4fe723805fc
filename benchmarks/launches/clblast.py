"""CLBlast's kernels. Its matrices are stored by columns, so NumPy sees them transposed."""

import numpy as np

from .table import Problem, is_close, launch, normal, small_integers


@launch("clblast-invert", "^InvertDiagonalBlock$", group=(16,))
def invert_diagonal_block(random):
    lower = np.tril(normal(random, (16, 16))) + 8 * np.eye(16, dtype=np.float32)
    arguments = [16, lower.T.copy(), 0, 16, np.zeros_like(lower), 16, 0, 0]
    return Problem(arguments, lambda _, found: is_close(found.T, np.linalg.inv(lower)))


@launch("clblast-invert", "^TripleMatMul64Part2Lower$", group=(16, 4), grid=(1, 4))
def triple_matmul_64(random):
    """Turns the lower left quarter of a matrix into its product with the negated lower right quarter."""
    matrix = small_integers(random, (128, 128), limit=9)
    expected = matrix.copy()
    expected[64:, :64] = -matrix[64:, 64:] @ matrix[64:, :64]
    return Problem([128, matrix.T.copy(), 64, 1, 128], lambda found: np.array_equal(found.T, expected))


@launch("clblast-gemm*", "^XgemmDirectNN$", group=(8, 8), grid=(2, 1))
def gemm(random):
    """The second work-group has a partial tile, which takes another path."""
    left, right = small_integers(random, (32, 40), limit=9), small_integers(random, (32, 32), limit=9)
    arguments = [40, 32, 32, 1.0, 0.0, left, 0, 40, right, 0, 32, np.zeros_like(left), 0, 40, 0, 0, 0]
    return Problem(arguments, lambda _left, _right, found: np.array_equal(found, right.T @ left))


@launch("clblast-amax", "^Xamax$", group=(64,), grid=(2,))
def largest_magnitude(random):
    values = normal(random, 500, np.float64)
    arguments = [len(values), values, 0, 1, np.zeros(2), np.zeros(2, np.uint32)]
    return Problem(arguments, lambda _, largest, places: places[largest.argmax()] == np.abs(values).argmax())
