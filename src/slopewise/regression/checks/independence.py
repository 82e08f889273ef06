"""Are neighbouring errors independent? The Durbin-Watson test."""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from slopewise.advice import Option
from slopewise.errors import SlopewiseError, require_choice
from slopewise.inference.quadratic_forms import probability_negative
from slopewise.inference.records import Test, ratio
from slopewise.numerics.arrays import Floats, Integers, first_true
from slopewise.numerics.exact.lags import LagProducts
from slopewise.numerics.groups.vectors import Vectors
from slopewise.numerics.ranks.ranking import stable_order
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows, Residuals
from slopewise.spec.spec import MAX_TERMS
from slopewise.typing import Alternative

# Below this the p-value is exact; from here on it is normal, with the exact mean and variance.
EXACT_BELOW = 100


class Neighbours(NamedTuple):
    """Products of the vectors (basis, e/s) with their neighbours, and the vectors while few."""

    lagged: LagProducts
    vectors: Floats

    @staticmethod
    def of(model: Model, vectors: Vectors) -> "Neighbours":
        kept = vectors.dense() if model.n < EXACT_BELOW else np.empty((vectors.components, 0))
        return Neighbours(LagProducts.of(vectors, 2), kept)

    def merge(self, later: "Neighbours") -> "Neighbours":
        return Neighbours(self.lagged.merge(later.lagged), np.hstack([self.vectors, later.vectors]))

    @property
    def autocorrelation(self) -> float:
        """The correlation of each residual with the next."""
        products = self.lagged.products
        return float(products[1, -1, -1] / products[0, -1, -1])

    def smoothness(self, model: Model) -> float:
        """The greatest autocorrelation among the predictors: near 1 if the rows are sorted by x."""
        first = int(model.spec.intercept)
        return float(np.max(1 - np.diagonal(self._differences())[first:-1] / 2, initial=0.0))

    def test(self, model: Model, alternative: Alternative) -> Test:
        """D = Σ(eₜ − eₜ₋₁)²/Σeₜ². Positive autocorrelation, ``"greater"``, makes it small."""
        statistic = float(self._differences()[-1, -1] / self.lagged.products[0, -1, -1])
        is_exact = self.vectors.size > 0
        tails = self._exact_tails() if is_exact else self._normal_tails(model)
        lower, upper = tails(statistic)
        p_values = {"greater": lower, "less": upper, "two-sided": min(2 * min(lower, upper), 1.0)}
        return Test(
            statistic=statistic,
            distribution="D",
            p_value=p_values[alternative] if model.df_error > 1 else math.nan,
            null=0,
            alternative=alternative,
            method=f"Durbin-Watson ({'exact' if is_exact else 'normal approximation'})",
            _critical=functools.partial(_critical, tails, alternative),
        )

    def _differences(self) -> Floats:
        """Σ(vₜ − vₜ₋₁)(vₜ − vₜ₋₁)'."""
        (same, next_, _), head, tail = self.lagged
        ends = np.array([head[:, 0], tail[:, -1]])
        differences: Floats = 2 * same - next_ - next_.T - ends.T @ ends
        return differences

    def _bends(self) -> Floats:
        """v'A²v for each component: in effect, its sum of squared second differences."""
        products, head, tail = self.lagged
        same, next_, second = np.diagonal(products, axis1=1, axis2=2)
        ends = sum(2 * a * (b - 2 * a) for a, b in (head.T, tail[:, ::-1].T))
        bends: Floats = 6 * same - 8 * next_ + 2 * second + ends
        return bends

    def _exact_tails(self) -> Callable[[float], tuple[float, float]]:
        """D is a ratio of quadratic forms in the residuals' own n − p dimensions."""
        basis = self.vectors[:-1].T
        complement = np.linalg.qr(basis, mode="complete").Q[:, basis.shape[1] :]
        steps = np.diff(complement, axis=0)
        return functools.partial(_exact_tails, np.linalg.eigvalsh(steps.T @ steps))

    def _normal_tails(self, model: Model) -> Callable[[float], tuple[float, float]]:
        """Durbin and Watson (1971), with A the matrix of the numerator and Z the basis."""
        zaz, trace_za2z = self._differences()[:-1, :-1], self._bends()[:-1].sum()
        n, df = model.n, model.df_error
        first = 2 * (n - 1) - np.trace(zaz)
        square = 2 * (3 * n - 4) - 2 * trace_za2z + (zaz * zaz).sum()
        variance = 2 * (square - first * first / df) / (df * (df + 2))
        return functools.partial(_normal_tails, float(first / df), math.sqrt(max(variance, 0)))


def vectors_of(model: Model, rows: Residuals) -> Vectors:
    basis = rows.basis if has_too_many_levels(model) else rows.whole_basis
    return basis.followed_by(rows.weighted / model.sigma)


def has_too_many_levels(model: Model) -> bool:
    """The test's distribution takes the products of every two absorbed levels."""
    return model.intercepts is not None and len(model.intercepts.keys) > MAX_TERMS


def is_panel(fitted: FittedRows) -> bool:
    """Whether a row's neighbours are those of its own absorbed level, wherever they stand."""
    model, table = fitted.model, fitted.dataset.table
    is_held = table.is_small or table.is_fixed
    return (
        model.intercepts is not None
        and is_held
        and table.is_ordered
        and not has_too_many_levels(model)
    )


def within_levels(fitted: FittedRows) -> tuple[Neighbours, Integers]:
    """The neighbours once each level's rows are brought together, and that order of the rows."""
    parts = fitted.map("a panel", lambda rows: vectors_of(fitted.model, rows))
    vectors = Vectors.joined(list(parts))
    order = stable_order(vectors.codes)
    return Neighbours.of(fitted.model, vectors.take(order)), order


def neighbours(fitted: FittedRows, order_by: Any = None) -> Neighbours:
    """In row order this streams. Any other order takes all the rows in memory."""
    model = fitted.model
    fitted.dataset.table.require_order("the Durbin-Watson test")
    if order_by is None:
        return fitted.reduce(
            lambda rows: Neighbours.of(model, vectors_of(model, rows)),
            Neighbours.merge,
        )
    parts = fitted.map("order_by", lambda rows: (rows.positions, vectors_of(model, rows)))
    positions, vectors = zip(*parts, strict=True)
    order = _order(fitted, order_by, np.concatenate(positions))
    return Neighbours.of(model, Vectors.joined(vectors).take(order))


def durbin_watson(fitted: FittedRows, alternative: Alternative, order_by: Any) -> Test:
    require_choice("alternative", alternative, Alternative)
    fitted.model.require_error("the Durbin-Watson test")
    if has_too_many_levels(fitted.model):
        raise SlopewiseError(
            f"The Durbin-Watson test takes up to {MAX_TERMS:,} absorbed levels. To allow for "
            "correlation within each, give ",
            Option("cluster", fitted.model.spec.absorb),
            ".",
        )
    return neighbours(fitted, order_by).test(fitted.model, alternative)


def _order(fitted: FittedRows, order_by: Any, positions: Integers) -> Integers:
    """The stable order of the fitted rows by a column of the source, or by values."""
    model = fitted.model
    column = fitted.dataset.column_beside("order_by", order_by)
    if len(column.values) != model.n + model.n_dropped:
        raise SlopewiseError(
            f"order_by has {len(column.values):,} values and the data has "
            f"{model.n + model.n_dropped:,} rows. Give one value for each row."
        )
    if (gap := first_true(np.isnan(column.floats()[positions]))) is not None:
        raise SlopewiseError(
            f"order_by is missing in row {positions[gap]}. Fill it in, or drop that row."
        )
    return np.argsort(column.values[positions], kind="stable")


def _exact_tails(eigenvalues: Floats, statistic: float) -> tuple[float, float]:
    weights = eigenvalues - statistic
    sign = 1 if weights.sum() > 0 else -1  # integrate the smaller tail
    smaller = probability_negative(sign * weights)
    return (smaller, 1 - smaller) if sign > 0 else (1 - smaller, smaller)


def _normal_tails(mean: float, sd: float, statistic: float) -> tuple[float, float]:
    z = ratio(statistic - mean, sd)
    return float(special.ndtr(z)), float(special.ndtr(-z))


def _critical(
    tails: Callable[[float], tuple[float, float]], alternative: Alternative, alpha: float
) -> float:
    """The exact bound for this spec, in place of the tables' two. Two-sided, the lower one."""
    from scipy.optimize import brentq

    side = alternative == "less"
    area = alpha / 2 if alternative == "two-sided" else alpha
    return float(brentq(lambda statistic: tails(statistic)[side] - area, -1, 5))
