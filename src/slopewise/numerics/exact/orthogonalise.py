"""Gram-Schmidt in double-double, for hypotheses whose contrasts are nearly parallel."""

import numpy as np

from slopewise.numerics.arrays import Floats
from slopewise.numerics.exact import double_double as dd
from slopewise.numerics.exact.solve import NOISE
from slopewise.numerics.kernels.runner import helper, kernel

# Past so many products, doubles serve if no vector is nearer than this to the span of the others.
_MANY_PRODUCTS, _LEAST_SINE = 2000, 1e-3


def orthonormalise(images: Floats) -> Floats:
    """Combine projected vectors, in place, so that their coordinates are orthonormal.

    The last component of each, its residual, takes no part in the inner product but is combined
    along with the rest. A vector that depends on the earlier ones becomes zero. The result is
    each one's distance from the span of the earlier ones.
    """
    _, _, size, vectors = images.shape
    if size * vectors**2 > _MANY_PRODUCTS and vectors < size:
        axes, triangle = np.linalg.qr(images[0, 0, :-1])
        signs = np.sign(np.diagonal(triangle))
        lengths: Floats = signs * np.diagonal(triangle)
        if (lengths > _LEAST_SINE * np.linalg.norm(triangle, axis=0)).all():
            residuals = np.linalg.solve((triangle / lengths).T, images[0, 0, -1] / lengths)
            images[0, 0], images[0, 1] = np.vstack([axes, residuals]) * signs, 0.0
            return lengths
    lengths = np.empty(vectors)
    _gram_schmidt(images, lengths)
    return lengths


@kernel(lambda images, _: 3 * images.size * images.shape[3])
def _gram_schmidt(images: Floats, lengths: Floats) -> None:
    size, vectors = images.shape[2], images.shape[3]
    for v in range(vectors):
        before = _inner(images, v, v)
        for earlier in range(v):
            overlap = _inner(images, earlier, v)
            for i in range(size):
                part = dd.multiply(overlap, dd.get(images, 0, i, earlier))
                dd.put(images, 0, i, v, dd.subtract(dd.get(images, 0, i, v), part))
        after = _inner(images, v, v)
        lengths[v] = np.sqrt(after[0])
        independent = after[0] > NOISE * NOISE * before[0]
        scale = dd.divide(dd.ONE, dd.square_root(after)) if independent else dd.ZERO
        for i in range(size):
            dd.put(images, 0, i, v, dd.multiply(scale, dd.get(images, 0, i, v)))


@helper
def _inner(images: Floats, a: int, b: int) -> dd.Pair:
    total = dd.ZERO
    for i in range(images.shape[2] - 1):
        total = dd.add(total, dd.multiply(dd.get(images, 0, i, a), dd.get(images, 0, i, b)))
    return total
