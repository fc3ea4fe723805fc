"""ViennaCL's CUDA kernels: sparse products fused with inner products, and eigenvalues by bisection."""

import numpy as np

from .table import Problem, is_close, launch, normal, small_integers

_SIZE = 100


def _indices(*values):
    return np.array(values, np.uint32)


def _by_rows(matrix):
    """The first block has one row, and the second has the rest, so both paths run."""
    rows, columns = np.nonzero(matrix)
    starts = np.searchsorted(rows, np.arange(_SIZE + 1))
    return _indices(*starts), _indices(*columns), _indices(0, 1, _SIZE), matrix[rows, columns], 2


def _by_coordinates(matrix):
    coordinates = np.argwhere(matrix).astype(np.uint32, order="C")
    return coordinates, matrix[matrix != 0], _indices(0, len(coordinates))


def _product(random, store, is_bicgstab):
    """Beside the product of the matrix and a vector, the kernel leaves two or three inner products."""
    # The kernels for coordinates count the last row twice unless the entries fill whole work-groups.
    is_stored = random.permutation(_SIZE * _SIZE).reshape(_SIZE, _SIZE) < 7 * 128
    matrix = (is_stored * random.integers(1, 5, (_SIZE, _SIZE))).astype(np.float32)
    vector, residual = small_integers(random, (2, _SIZE), limit=5)
    product, sums = matrix @ vector, np.zeros(4, np.float32)
    arguments = [*store(matrix), vector, np.zeros_like(vector)]
    arguments += [residual, _SIZE, sums, 1, 3] if is_bicgstab else [_SIZE, sums, 1]
    expected = [0, product @ product, product @ vector, product @ residual if is_bicgstab else 0]
    return Problem(arguments, lambda *found: np.array_equal(found[-1], expected))


@launch("viennacl-iterative*", "pipelined_cg_csr_vec_mul_adaptive_kernelIf", group=(256,))
def cg_by_rows(random):
    return _product(random, _by_rows, is_bicgstab=False)


@launch("viennacl-iterative*", "pipelined_cg_coo_vec_mul_kernelIf", group=(128,))
def cg_by_coordinates(random):
    return _product(random, _by_coordinates, is_bicgstab=False)


@launch("viennacl-iterative*", "pipelined_bicgstab_csr_vec_mul_adaptive_kernelIf", group=(256,))
def bicgstab_by_rows(random):
    return _product(random, _by_rows, is_bicgstab=True)


@launch("viennacl-iterative*", "pipelined_bicgstab_coo_vec_mul_kernelIf", group=(128,))
def bicgstab_by_coordinates(random):
    return _product(random, _by_coordinates, is_bicgstab=True)


@launch("viennacl-bisect*", "bisectKernelLarge_MultIntervalsIf", group=(256,))
def bisect_intervals(random):
    """Starts from one interval, which holds all eigenvalues of a symmetric tridiagonal matrix."""
    diagonal, beside = np.arange(_SIZE, dtype=np.float32), normal(random, _SIZE) / 4
    beside[0] = 0
    expected = np.linalg.eigvalsh(np.diag(diagonal) + np.diag(beside[1:], -1))
    interval = np.float32([-3.3]), np.float32([_SIZE + 3.1]), _indices(0), _indices(_SIZE)
    arguments = [diagonal, lambda memory: memory.put(beside) + 4, _SIZE, _indices(0, 1), _indices(0), *interval]
    arguments += [np.zeros(_SIZE, np.float32), np.zeros(_SIZE, np.uint32), 1e-4]
    return Problem(arguments, lambda *found: is_close(np.sort(found[-2]), expected, 1e-2))
