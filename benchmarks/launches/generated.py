"""The kernels that IREE generated, from ../shared/workloads/generated."""

import numpy as np

from .table import Problem, launch, normal, softmax


@launch("iree39-softmax", "^softmax", group=(1024,), grid=(2,))
def softmax_of_rows(random):
    rows = 3 * normal(random, (128, 8192))
    expected = softmax(rows[:2])
    return Problem([rows, np.zeros_like(rows)], lambda _, found: np.allclose(found[:2], expected, 1e-4, 1e-12))


@launch("iree*-attention", "^attention", group=(256,), grid=(2,), only=((1, 0, 0),))
def attention(random):
    def reference(queries, keys, values, found):
        """One work-group fills some rows of one head."""
        heads, rows = np.nonzero(found.any(axis=2))
        if len(rows) < 16:
            return False
        scores = queries[heads[0], rows].astype(float) @ keys[heads[0]].astype(float).T / 8
        return np.abs(softmax(scores) @ values[heads[0]] - found[heads[0], rows]).max() < 3e-3

    inputs = normal(random, (3, 8, 1024, 64), np.float16)
    return Problem([*inputs, np.zeros_like(inputs[0])], reference)
