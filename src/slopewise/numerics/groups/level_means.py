"""The means of each level of a category, by which other columns are centred."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slopewise.numerics.arrays import Codes, Floats
from slopewise.numerics.exact import double_double as dd
from slopewise.numerics.exact.expand import SUBTRACT, combine
from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.exact.project import project
from slopewise.numerics.exact.solve import Solution
from slopewise.numerics.groups.sparse import Matrix


class LevelMeans(NamedTuple):
    means: Floats
    """Double-double ``[part, column, level]``."""

    unit_errors: Floats
    """Double-double ``[part, level]``: 1/√Σw, the standard error of a mean in units of σ."""

    @staticmethod
    def of(by_level: Moments) -> "LevelMeans":
        high, low = by_level.sums.transpose(1, 2, 3, 0)
        means = dd.add((high[1:, 0], low[1:, 0]), (high[0, 1:], low[0, 1:]))
        roots = dd.square_root((high[0, 0], low[0, 0]))
        return LevelMeans(np.array(means), np.array(dd.divide(dd.ONE, roots)))

    def select(self, columns: Sequence[int]) -> "LevelMeans":
        """Columns are numbered from 1, as in Moments."""
        return self._replace(means=self.means[:, np.array(columns) - 1])

    def averaged(self) -> "LevelMeans":
        """One level, whose means are the plain averages of all the levels' means."""
        origin = self.means[0, :, :1]
        offset = (self.means[0] - origin + self.means[1]).mean(axis=1, keepdims=True)
        error = np.linalg.norm(self.unit_errors[0]) / self.unit_errors.shape[1]
        return LevelMeans(
            np.array(dd.add((origin, 0.0), (offset, 0.0))), np.array([[error], [0.0]])
        )

    def images(self, within: Solution, codes: Codes, matrix: Matrix) -> Floats:
        """What ``project`` gives for a fit about the levels' means, given each row's level.

        Coordinate 0 belongs to that level's own intercept.
        """
        high, low, _ = matrix.dense(self.means.shape[1])
        low = low if low.size else np.zeros(high.shape)
        centred = self.means.take(codes, axis=-1).reshape(2, -1)
        combine(SUBTRACT, high.ravel(), low.ravel(), *centred, *centred)
        images = project(within, Matrix(*centred.reshape(2, *high.shape)), np.zeros(len(codes)))
        images[0, :, 0] = self.unit_errors.take(codes, axis=1)
        return images
