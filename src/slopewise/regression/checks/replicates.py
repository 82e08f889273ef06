"""The test of lack of fit, against the spread among rows that have the same predictors."""

import math
from typing import NamedTuple

import numpy as np

from slopewise.errors import SlopewiseError
from slopewise.inference.records import Test, general_linear_test
from slopewise.numerics.arrays import Floats, Integers
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows, Residuals


class Replicates(NamedTuple):
    """The residuals at each distinct point. Each field has the points as its last axis."""

    keys: Floats
    weights: Floats
    origins: Floats
    """One of the residuals. From there, a row that is repeated exactly adds exactly no error."""
    means: Floats
    """Less the origin."""
    squares: Floats
    """About the mean."""

    @staticmethod
    def of(rows: Residuals, most: float = math.inf) -> "Replicates | None":
        """None if there are more than ``most`` distinct points."""
        high, zeros = rows.block.high[:-1], np.zeros(rows.size)
        if rows.size > 2 * most and _levels(high[:, : int(2 * most)]).max(initial=0) >= most:
            return None
        keys = np.vstack(
            [p[:-1] if p.size else np.zeros_like(high) for p in rows.block.matrix], dtype=np.float64
        )
        keys = keys if rows.levels is None else np.vstack([keys, rows.levels])
        return Replicates(keys, rows.weights, rows.raw, zeros, zeros)._pooled(most)

    @staticmethod
    def merge(
        left: "Replicates | None", right: "Replicates | None", most: float = math.inf
    ) -> "Replicates | None":
        if left is None or right is None:
            return None
        both = (np.concatenate(pair, axis=-1) for pair in zip(left, right, strict=True))
        return Replicates._make(both)._pooled(most)

    def test(self, model: Model) -> Test | None:
        """SSE = SSLF + SSPE. None without replicates, or with too few distinct points."""
        count = len(self.weights)
        if not model.p < count < model.n:
            return None
        lack, pure = (
            float(self.weights @ (self.origins + self.means) ** 2),
            float(self.squares.sum()),
        )
        return general_linear_test(lack, count - model.p, pure, model.n - count, "lack of fit")

    def _pooled(self, most: float) -> "Replicates | None":
        level = _levels(self.keys)
        if (count := level.max(initial=-1) + 1) > most:
            return None
        members = np.empty(count, np.int64)
        members[level] = np.arange(len(level))
        origins, weights = self.origins[members], np.bincount(level, self.weights)
        gaps = self.origins - origins[level] + self.means
        means = np.bincount(level, self.weights * gaps) / weights
        squares = np.bincount(level, self.squares + self.weights * (gaps - means[level]) ** 2)
        return Replicates._make((self.keys[:, members], weights, origins, means, squares))


def lack_of_fit(fitted: FittedRows) -> Test:
    model = fitted.model
    model.require_error("a test of lack of fit")
    model.require_constant_variance("The test of lack of fit")
    replicates = fitted.reduce(Replicates.of, Replicates.merge)
    if replicates is None or (test := replicates.test(model)) is None:
        raise SlopewiseError(
            "Lack of fit needs some rows with the same values of the predictors, and more "
            "distinct values than the model has coefficients. Use curvature_test() instead."
        )
    return test


def _levels(keys: Floats) -> Integers:
    """Number the distinct columns of ``keys`` from 0."""
    n = keys.shape[1]
    level = np.zeros(n, np.int64)
    for count, key in enumerate(keys[keys.any(axis=1)]):
        codes = np.unique(key, return_inverse=True)[1]
        level = np.unique(level * n + codes, return_inverse=True)[1] if count else codes
    return level
