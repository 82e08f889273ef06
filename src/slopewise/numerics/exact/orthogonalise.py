"""Gram-Schmidt in double-double, for hypotheses whose contrasts are nearly parallel."""

from slopewise.numerics.arrays import Floats
from slopewise.numerics.exact import double_double as dd
from slopewise.numerics.exact.solve import NOISE
from slopewise.numerics.kernels.runner import helper, kernel


@kernel(lambda images: 3 * images.size * images.shape[3])
def orthonormalise(images: Floats) -> None:
    """Combine projected vectors, in place, so that their coordinates are orthonormal.

    The last component of each, its residual, takes no part in the inner product but is combined
    along with the rest. A vector that depends on the earlier ones becomes zero.
    """
    size, vectors = images.shape[2], images.shape[3]
    for v in range(vectors):
        before = _inner(images, v, v)
        for earlier in range(v):
            overlap = _inner(images, earlier, v)
            for i in range(size):
                part = dd.multiply(overlap, dd.get(images, 0, i, earlier))
                dd.put(images, 0, i, v, dd.subtract(dd.get(images, 0, i, v), part))
        after = _inner(images, v, v)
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
