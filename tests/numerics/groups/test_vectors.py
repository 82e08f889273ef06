import numpy as np
import pytest

from slopewise.numerics.groups.vectors import Vectors
from tests.support import close


@pytest.mark.parametrize("groups", [0, 4])
@pytest.mark.parametrize("components", [0, 2, 9])
def test_each_sum_is_that_of_the_dense_vectors(groups, components):
    random, n = np.random.default_rng(0), 50
    rest, keys = random.normal(size=(components, n)), random.integers(0, 3, n)
    own = (random.normal(size=n), random.integers(0, groups, n), groups) if groups else ()
    vectors = Vectors(rest, *own)
    dense, axes = vectors.dense(), random.normal(size=(groups + components, 2))
    earlier, later = vectors.take(slice(n - 1)), vectors.take(slice(1, None))
    close(earlier.products(later), dense[:, :-1] @ dense[:, 1:].T, atol=1e-13)
    close(vectors.along(axes), axes.T @ dense, atol=1e-13)
    close(vectors.squared_lengths(), (dense**2).sum(axis=0))
    parts = [dense[:, keys == key] for key in range(3)]
    close(vectors.sums_by(keys, 3), [part.sum(axis=1) for part in parts], atol=1e-13)
    close(vectors.squares_by(keys, 3), [part @ part.T for part in parts], atol=1e-13)
