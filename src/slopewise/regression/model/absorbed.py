"""A category of many levels, taken out of the other columns by centring them in each level.

The model's own basis has a value for every level in every row. The levels' indicators, with the
centred columns made orthonormal, are another basis of the same space that has only one.
"""

from typing import NamedTuple

import numpy as np

from slopewise.numerics.arrays import NO_MATRIX, Codes, Floats
from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.exact.orthogonalise import orthonormalise
from slopewise.numerics.exact.project import project
from slopewise.numerics.exact.solve import Solution, solve
from slopewise.numerics.groups.level_means import LevelMeans
from slopewise.numerics.groups.sparse import Matrix
from slopewise.numerics.groups.sums import CodedRows, moments_by_group
from slopewise.regression.model.model import Model
from slopewise.spec.block import Block
from slopewise.spec.dataset import Dataset
from slopewise.spec.spec import Spec

MOST_DENSE_LEVELS = 50
# Each level has the products of all the other columns, so those must be few.
_MOST_OTHERS = 32


class Widest(NamedTuple):
    """The category with the most levels among those that give each level its own intercept."""

    position: int
    """Among the terms."""
    span: range
    """Its columns."""
    levels: int
    others: int
    """How many columns there are beside those, with the response."""

    @staticmethod
    def of(spec: Spec) -> "Widest | None":
        if spec.absorb is not None:
            return None
        widest, first, most = None, 0, MOST_DENSE_LEVELS
        for position, term in enumerate(spec.terms):
            span = range(first, first := first + len(term.columns))
            if len(term.factors) == len(term.categories) == 1:
                levels = len(spec.levels[term.categories[0].column])
                if len(span) + spec.intercept == levels > most:
                    most, others = levels, len(spec.columns) + 1 - len(span)
                    widest = Widest(position, span, levels, others)
        return widest if widest and widest.others <= _MOST_OTHERS else None

    def split(self, matrix: Matrix) -> tuple[Codes, Matrix]:
        """Each row's level, of which the reference is the last, and its other columns."""
        if not matrix.high.size:
            return np.empty(0, np.int32), Matrix(np.empty((self.others, 0)), NO_MATRIX)
        codes = matrix.places[self.position] - self.span.start
        codes[matrix.high[self.position] == 0] = len(self.span)
        rest = Matrix._make(np.delete(p, self.position, 0) if p.size else p for p in matrix)
        rest.places[self.position :] -= len(self.span)
        return codes, rest.dense(self.others)


def dense_width(spec: Spec) -> int:
    """How many of a row's coordinates are not 0."""
    widest = Widest.of(spec)
    return len(spec.columns) + spec.intercept if widest is None else widest.others


class Absorbed(NamedTuple):
    widest: Widest
    means: LevelMeans
    """Of the other columns."""
    within: Solution
    """Their fit about the levels' means, which has the residuals of the whole model."""

    @staticmethod
    def of(widest: Widest, dataset: Dataset) -> "Absorbed":
        def by_level(block: Block) -> Moments:
            codes, (high, low, _) = widest.split(block.matrix)
            rows = CodedRows(codes, high, low, block.weights)
            return moments_by_group(rows, range(widest.levels))

        moments = dataset.reduce(by_level, Moments.merge, width=widest.others)
        return Absorbed(widest, LevelMeans.of(moments), solve(moments.within()))

    def images(self, matrix: Matrix) -> tuple[Codes, Floats]:
        """Each row's level, and its coordinates and residual: its level's coordinate is first."""
        codes, others = self.widest.split(matrix)
        return codes, self.means.images(self.within, codes, others)[0]

    def axes(self, model: Model) -> Floats:
        """An orthogonal matrix, whose columns are this basis in the model's own coordinates."""
        span, levels = self.widest.span, self.widest.levels
        elsewhere = np.delete(np.arange(model.moments.columns), span)
        # A level's axis is the image of its mean row.
        high, low = np.concatenate([self.means.means, np.zeros((2, 1, levels))], axis=1)
        high[-1, : len(span)] = 1.0
        places = np.vstack([elsewhere[:, None].repeat(levels, 1), np.resize(span, levels)])
        centres = project(model.solution, Matrix(high, low, places.astype(np.int32)))
        # The transform is lower triangular, so it is the last column that has one axis to itself.
        columns = model.solution.transform.take(elsewhere[-2::-1] + 1, axis=-1)
        orthonormalise(columns)
        of_levels = model.coordinates(centres) / self.means.unit_errors[0]
        return np.hstack([of_levels, model.coordinates(columns)[:, ::-1]])
