"""pyFAI's azimuthal integration. A work-group sums the pixels of one bin, which a sparse matrix lists."""

import numpy as np

from .table import Problem, is_close, launch

_BINS, _PIXELS = 2, 1200


def _inputs(random):
    """A pixel has a signal, a variance, a normalisation and a count."""
    pixels = np.ones((_PIXELS, 4), np.float32)
    pixels[:, :2] = random.normal(100, 10, (_PIXELS, 1))
    coefficients = random.uniform(0.2, 1, _PIXELS).astype(np.float32)
    return pixels, coefficients, random.permutation(_PIXELS).astype(np.int32), np.array([0, 500, _PIXELS], np.int32)


def _outputs(count):
    return np.zeros((_BINS, 8), np.float32), *np.zeros((count, _BINS), np.float32)


@launch("pyfai-csr*", "^csr_integrate4$", group=(256,), grid=(_BINS,))
def integrate(random):
    pixels, coefficients, indices, starts = inputs = _inputs(random)
    signals = np.add.reduceat(coefficients * pixels[indices, 0], starts[:-1])
    means = signals / np.add.reduceat(coefficients, starts[:-1])
    return Problem([*inputs, _BINS, 0.0, 0, *_outputs(2)], lambda *found: is_close(found[5], means))


@launch("pyfai-csr*", "^csr_sigma_clip4$", group=(256,), grid=(_BINS,))
def sigma_clip(random):
    """Clipping must remove the outliers, or the means would be far above 100."""
    inputs = _inputs(random)
    inputs[0][::100, 0] = 2000
    return Problem([*inputs, 3.0, 3, 1, 0.0, *_outputs(3)], lambda *found: np.abs(found[5] - 100).max() < 2)
