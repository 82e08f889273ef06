"""Find the rows that do not belong, even where several hide each other.

Least trimmed squares (Rousseeuw and Van Driessen, 2006) gives the fit of the 75% of the rows that
agree best. Every other row that this fit predicts well enough is then let in again, until those
that are left are all beyond the cutoff. They are the strays.
"""

import functools
import math
from typing import NamedTuple

import numpy as np
from scipy import special

from slopewise.inference.distributions import t_multiplier
from slopewise.numerics.arrays import Booleans, Floats, Integers
from slopewise.regression.checks.sample import Sample
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows, Residuals

MOST_STRAYS = 1000
_KEPT = 0.75
_MOST_COEFFICIENTS = 50
_FEWEST_DF = 5
_GAP = 1.6
_MOST_STARTS, _FINALISTS, _PRODUCTS = 200, 5, 1e8

# The level of Bonferroni's cutoff. Trimming makes false alarms more frequent than that: 1 to 2%
# of clean samples, by simulation.
_ALPHA = 0.008


class Strays(NamedTuple):
    positions: Integers
    """Of the furthest, worst first."""
    distances: Floats
    """Their errors of prediction from the other rows, in standard errors."""
    total: int
    next_distance: float = 0.0
    """That of the furthest row that is no stray."""

    @staticmethod
    def of(positions: Integers, distances: Floats, is_far: Booleans) -> "Strays":
        next_distance = np.abs(distances[~is_far]).max(initial=0.0)
        return Strays(
            positions[is_far], distances[is_far], int(is_far.sum()), next_distance
        )._worst()

    def merge(self, other: "Strays") -> "Strays":
        positions, distances = (np.append(a, b) for a, b in zip(self[:2], other[:2], strict=True))
        next_distance = max(self.next_distance, other.next_distance)
        return Strays(positions, distances, self.total + other.total, next_distance)._worst()

    @property
    def apart(self) -> list[int]:
        """Those that a wide gap parts from the rest. The others are the end of a long tail."""
        sizes = np.append(
            np.abs(self.distances), self.next_distance if self.total <= MOST_STRAYS else math.inf
        )
        gaps = np.flatnonzero(sizes[:-1] > _GAP * sizes[1:])
        rows: list[int] = self.positions[: gaps[-1] + 1 if gaps.size else 0].tolist()
        return rows

    def _worst(self) -> "Strays":
        worst = np.argsort(-np.abs(self.distances), kind="stable")[:MOST_STRAYS]
        return self._replace(positions=self.positions[worst], distances=self.distances[worst])


NO_STRAYS = Strays(np.empty(0, np.int64), np.empty(0), 0)


def find_strays(fitted: FittedRows, sample: Sample) -> Strays:
    model, n = fitted.model, sample.size
    half = (n + model.p + 1) // 2
    size = int(2 * half - n + 2 * (n - half) * _KEPT)
    is_wide = model.p > _MOST_COEFFICIENTS or model.intercepts is not None
    if is_wide or size - model.p < max(_FEWEST_DF, 2 * model.p):
        return NO_STRAYS
    scales = _Scales.of(model, sample)
    x, y = scales.applied(sample.matrix, sample.residuals, sample.weights)
    # Whole numbers may agree exactly in most rows, though no error is below half a step.
    steps = np.diff(np.unique(sample.matrix[-1]))
    least_sd = max(0.5 * steps.min(initial=math.inf) if len(steps) < n / 2 else 0.0, scales.noise)
    is_kept = _least_trimmed(x, y, size)
    # The residuals of the rows that agree best are far smaller than the errors.
    majority = _Majority.of(
        x, y, is_kept, least_sd, _shrinkage(size / n) * (1 - 2 / (size - model.p))
    )
    while True:
        distances = majority.distances(x, y)
        is_near = is_kept | (np.abs(distances) <= _cutoff(model.n, majority.df))
        if is_near.all() and n == model.n:
            return NO_STRAYS
        is_settled = np.array_equal(is_near, is_kept) and majority.is_unbiased
        if is_settled:
            break
        is_kept, majority = is_near, _Majority.of(x, y, is_near, least_sd)
    if n == model.n:
        return Strays.of(sample.positions, distances, ~is_kept)
    return fitted.reduce(functools.partial(_beyond, scales, majority, model.n), Strays.merge)


class _Scales(NamedTuple):
    """Columns are measured from their medians, so that one gross value costs the others nothing."""

    centres: Floats
    spreads: Floats
    typical_weight: float
    has_intercept: bool
    uses_residuals: bool
    """Whether the fit is so close that its residuals hold more digits than the response."""
    noise: float
    """How small a residual may be the work of rounding."""

    @staticmethod
    def of(model: Model, sample: Sample) -> "_Scales":
        centres = np.median(sample.matrix, axis=1) * model.spec.intercept
        distances = np.abs(sample.matrix - centres[:, None])
        spreads = np.median(distances, axis=1)
        spreads = np.where(spreads > 0, spreads, distances.mean(axis=1))
        spreads[:-1][spreads[:-1] == 0] = 1.0  # A rare level may have no row in the sample.
        uses_residuals = np.abs(sample.residuals).max() < spreads[-1]
        typical = np.median(np.abs(sample.matrix[-1]))
        noise = max(model.moments.precision.max(), 1e-14) * typical + 1e-12 * spreads[-1] * (
            not uses_residuals
        )
        return _Scales(
            centres,
            spreads,
            np.median(sample.weights),
            model.spec.intercept,
            uses_residuals,
            4 * noise,
        )

    def applied(self, matrix: Floats, residuals: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """The design, with a row for each column, and the response, both times √w."""
        columns = (matrix[:-1] - self.centres[:-1, None]) / self.spreads[:-1, None]
        design = np.vstack([np.ones((int(self.has_intercept), len(weights))), columns])
        response = residuals if self.uses_residuals else matrix[-1] - self.centres[-1]
        roots = np.sqrt(weights / self.typical_weight)
        return design * roots, response * roots


class _Majority(NamedTuple):
    """The least-squares fit of the rows that are kept."""

    coefficients: Floats
    whitening: Floats
    sd: float
    df: int
    is_unbiased: bool

    @staticmethod
    def of(
        x: Floats, y: Floats, rows: Booleans, least_sd: float, shrinkage: float = 1.0
    ) -> "_Majority":
        left, sizes, right = np.linalg.svd(x[:, rows].T, full_matrices=False)
        # A direction that these rows do not span is one in which nothing can be predicted.
        spans = sizes > 1e-12 * sizes[0]
        whitening = right / np.where(spans, sizes, 1e-12 * sizes[0])[:, None]
        coefficients = (y[rows] @ left * spans) @ whitening
        df = int(rows.sum()) - len(x)
        sd = math.sqrt(np.square(y[rows] - coefficients @ x[:, rows]).sum() / df) / shrinkage
        return _Majority(coefficients, whitening, max(sd, least_sd, 1e-300), df, shrinkage == 1)

    def distances(self, x: Floats, y: Floats) -> Floats:
        leverage = np.square(self.whitening @ x).sum(axis=0)
        distances: Floats = (y - self.coefficients @ x) / (self.sd * np.sqrt(1 + leverage))
        return distances


def _least_trimmed(x: Floats, y: Floats, size: int) -> Booleans:
    """The ``size`` rows that a fit can bring closest, as far as many starts can find them."""
    p, n = x.shape
    starts = int(np.clip(_PRODUCTS / (n * p * p), _FINALISTS, min(_MOST_STARTS, 25 * p)))
    chosen = np.zeros((starts, n))
    chosen[0] = 1
    drawn = np.random.default_rng(0).integers(0, n, (starts - 1, p + 1))
    np.put_along_axis(chosen[1:], drawn, 1, axis=1)
    squares, products = (x[:, None] * x).reshape(p * p, n).T, (x * y).T
    for step in range(8):
        grams = (chosen @ squares).reshape(-1, p, p)
        ridge = np.eye(p) * (1e-11 * np.diagonal(grams, axis1=1, axis2=2) + 1e-20)[:, None]
        coefficients = np.linalg.solve(grams + ridge, (chosen @ products)[..., None])[..., 0]
        misses = np.abs(y - coefficients @ x)
        nearest = np.argpartition(misses, size - 1, axis=1)[:, :size]
        best = np.argsort(np.square(np.take_along_axis(misses, nearest, 1)).sum(axis=1))
        nearest = nearest[best[: _FINALISTS if step else starts]]
        chosen = np.zeros((len(nearest), n))
        np.put_along_axis(chosen, nearest, 1, axis=1)
    is_kept: Booleans = chosen[0] > 0
    return is_kept


def _shrinkage(share: float) -> float:
    """The standard deviation of the central share of a standard normal distribution."""
    return math.sqrt(special.chdtr(3, special.ndtri((1 + share) / 2) ** 2) / share)


def _cutoff(n: int, df: int) -> float:
    return t_multiplier(_ALPHA / n, float(df))


def _beyond(scales: _Scales, majority: _Majority, n: int, rows: Residuals) -> Strays:
    matrix = rows.block.matrix.dense(len(scales.centres)).high
    distances = majority.distances(*scales.applied(matrix, rows.raw, rows.weights))
    return Strays.of(rows.positions, distances, np.abs(distances) > _cutoff(n, majority.df))
