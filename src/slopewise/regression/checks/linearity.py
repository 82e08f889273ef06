"""Is the mean straight? Tests against a curve, and against the spread of replicates."""

import dataclasses
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slopewise.errors import SlopewiseError
from slopewise.inference.records import Test, general_linear_test
from slopewise.numerics.arrays import Floats, Integers
from slopewise.numerics.exact.project import project
from slopewise.numerics.exact.solve import solve, solve_independent
from slopewise.regression.estimates.hypotheses import test_coefficients
from slopewise.regression.model.model import Model, StdErrors
from slopewise.regression.model.residuals import Residuals, per_row
from slopewise.regression.model.robust import with_std_errors
from slopewise.sources.batch import Batch
from slopewise.sources.column import DOUBLE_PRECISION
from slopewise.spec.spec import Design, PolynomialDesign

# With more terms than this, only the square of the fitted value is tried.
_MOST_SQUARES = 20
_FLEXIBLE_POWERS = 6


class Curve(NamedTuple):
    """A model with terms added to let it bend, and the test of those terms."""

    model: Model
    test: Test

    @property
    def share(self) -> float:
        """The part of the straight model's SSE that the bend explains."""
        return explained_share(self.test)


class BentDesign(Design):
    """A fitted model's design, followed by terms that would let it bend.

    In one variable they are the next powers, by default two. Otherwise they are the squares of
    the fitted value and of each term. All are built from centred values, to be well conditioned.
    """

    def __init__(self, model: Model, kept: Sequence[int] | None = None) -> None:
        straight = model.design
        super().__init__(straight.variables, straight.response, intercept=straight.intercept)
        self._model = model
        count = len(straight.terms)
        self.has_one_variable = count == 1 or isinstance(straight, PolynomialDesign)
        self._squares = 0 if self.has_one_variable or count > _MOST_SQUARES else count
        every = range(2 if self.has_one_variable else 1 + self._squares)
        self._kept = list(every if kept is None else kept)
        self.terms = (*straight.terms, *(f"bend {i + 1}" for i in self._kept))

    def matrix(self, batch: Batch) -> tuple[Floats, Floats]:
        high, low = self._model.design.matrix(batch)
        if not self._kept:
            return high, low
        with np.errstate(all="ignore"):
            added = self._added(high, low)[self._kept]
        if low.size:
            low = np.vstack([low[:-1], np.zeros_like(added), low[-1:]])
        return np.vstack([high[:-1], added, high[-1:]]), low

    def precision(self, batch: Batch) -> list[float]:
        *terms, response = self._model.design.precision(batch)
        return [*terms, *[max(*terms, 2.0**-40)] * (len(self.terms) - len(terms)), response]

    def _added(self, high: Floats, low: Floats) -> Floats:
        model, moments = self._model, self._model.moments
        unit = math.sqrt(moments.total_weight[0])
        z = project(model.solution, high, low)[0, 0, 1:-1] * unit
        if self.has_one_variable:
            powers = [z[-1] * z[0]]
            for _ in range(self._kept[-1]):
                powers.append(powers[-1] * z[0])
            return np.array(powers)
        # Each row of the transform is a coordinate's recipe, so its inverse rebuilds the terms.
        # Transposed it needs no pivoting, which a huge response would upset.
        recipes = np.linalg.inv(model.solution.transform[0, 0, 1:, 1:].T).T[:, :-1]
        recipes = np.vstack([recipes[-1:], recipes[: self._squares]])
        lengths = np.linalg.norm(recipes, axis=1, keepdims=True)
        squares: Floats = (recipes / np.where(lengths > 0, lengths, 1) @ z) ** 2
        return squares


def curves(model: Model) -> list[Curve]:
    """The simplest bend that the data could show, and in one variable also the S-shaped one."""
    dataset = model.require_rows("the test of curvature")
    if not model.design.terms:
        return []
    design = BentDesign(model)
    moments, precision, _ = dataset._replace(design=design).summary()
    first, response = model.df_regression + 1, len(precision)
    found: list[Curve] = []
    for last in range(first if design.has_one_variable else response - 1, response):
        columns = [*range(1, last + 1), response]
        candidates = moments.select(columns)
        solution, kept = solve_independent(
            candidates, np.array(precision)[np.array(columns) - 1], intercept=design.intercept
        )
        added = [column - first for column in kept[first - 1 : -1]]
        if len(found) < len(added) < model.df_error:
            bent = BentDesign(model, added)
            full = Model(
                bent, candidates.select(kept), solution, dataset._replace(design=bent), model.clocks
            )
            method = ("quadratic term", "quadratic and cubic terms")[len(found)]
            method = method if model.df_regression == 1 else "added curvature terms"
            found.append(_curve(model, full, method))
    return found


def lifted(model: Model) -> Curve | None:
    """A model through the origin with an intercept added, if the rows allow one."""
    if model.design.intercept or model.df_error < 2:
        return None
    solution = solve(model.moments, np.full(model.p + 1, DOUBLE_PRECISION))
    if solution.dependent[0]:
        return None
    design = BentDesign(model, ())
    design.intercept = True
    dataset = model.require_rows("the checks")._replace(design=design)
    return _curve(model, Model(design, model.moments, solution, dataset, model.clocks), "intercept")


def robust_test(model: Model, curve: Curve, kind: StdErrors) -> Test:
    """Wald's test of the added terms, which does not assume constant variance."""
    full = with_std_errors(curve.model, kind, model.lags if kind == "hac" else None)
    added = (
        np.eye(full.p)[model.p :] if full.df_regression > model.df_regression else np.eye(1, full.p)
    )
    test = test_coefficients(full, added)
    return dataclasses.replace(test, method=f"{curve.test.method}, {test.method}")


def _curve(model: Model, full: Model, method: str) -> Curve:
    extra = max(model.sse - full.sse, 0.0)
    return Curve(
        full, general_linear_test(extra, full.p - model.p, full.sse, full.df_error, method)
    )


def smooth_share(model: Model) -> float:
    """The part of SSE that a flexible curve in the one variable explains, or NaN if there is none.

    It is nearly all for any smooth function, and seldom is for a random walk.
    """
    design = BentDesign(model, range(_FLEXIBLE_POWERS))
    if not design.has_one_variable or model.df_error < 4 * _FLEXIBLE_POWERS:
        return math.nan
    moments, precision, _ = model.require_rows("the checks")._replace(design=design).summary()
    solution, _ = solve_independent(moments, np.array(precision), intercept=design.intercept)
    return 1 - float(solution.sse[0]) / model.sse


def curvature_test(model: Model) -> Test:
    model.require_error("a test of curvature")
    for curve in curves(model):
        is_classical = model.std_errors == "classical"
        return curve.test if is_classical else robust_test(model, curve, model.std_errors)
    raise SlopewiseError(
        "A curve cannot be tested: that takes more distinct values of the predictors than the "
        "model has coefficients, and a row to spare."
    )


def lack_of_fit(model: Model) -> Test:
    """SSE = SSLF + SSPE, where the pure error is the spread among rows with the same predictors."""
    model.require_error("a test of lack of fit")
    model.require_constant_variance("The test of lack of fit")
    test = replicate_test(model)
    if test is None:
        raise SlopewiseError(
            "Lack of fit needs some rows with the same values of the predictors, and more "
            "distinct values than the model has coefficients. Use curvature_test() instead."
        )
    return test


def replicate_test(model: Model) -> Test | None:
    def columns(rows: Residuals) -> Floats:
        high, low = rows.block.high, rows.block.low
        keys = np.zeros((2, len(high) - 1, rows.size))
        keys[0] = high[:-1]
        keys[1] = low[:-1] if low.size else 0.0
        return np.vstack([rows.raw, rows.weights, *keys])

    gathered = per_row(model, "the test of lack of fit", columns)
    residuals, weights = gathered[:2]
    level = _levels(gathered[2:], model.n)
    count = int(level.max()) + 1
    if not model.p < count < model.n:
        return None
    # Measured from a replicate of its own, an exactly repeated row adds exactly no pure error.
    origins = np.empty(count)
    origins[level] = residuals
    totals, gaps = np.bincount(level, weights), residuals - origins[level]
    means = np.bincount(level, weights * gaps) / totals
    pure_error = float(weights @ (gaps - means[level]) ** 2)
    lack = float(totals @ (origins + means) ** 2)
    return general_linear_test(lack, count - model.p, pure_error, model.n - count, "lack of fit")


def explained_share(test: Test) -> float:
    assert test.sse_full is not None
    assert test.sse_reduced is not None
    return 1 - test.sse_full / test.sse_reduced


def _levels(keys: Floats, n: int) -> Integers:
    """Number the distinct columns of ``keys`` from 0."""
    level = np.zeros(n, np.int64)
    for count, key in enumerate(keys[keys.any(axis=1)]):
        codes = np.unique(key, return_inverse=True)[1]
        level = np.unique(level * n + codes, return_inverse=True)[1] if count else codes
    return level
