"""The general linear test of Cβ = d, within one model."""

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from slopewise.errors import SlopewiseError, listed, require_finite
from slopewise.inference.distributions import f_critical, f_p_value
from slopewise.inference.records import Test, f_test, general_linear_test, ratio
from slopewise.numerics.arrays import Floats, first_true
from slopewise.numerics.exact.orthogonalise import orthonormalise
from slopewise.numerics.exact.project import as_vectors, project
from slopewise.regression.model.model import Model
from slopewise.spec.formulas.lookup import coefficient_named

# What is left of a variance, once others are known, is rounding if it is below this share of it.
_NOTHING = 1e-11


class Restrictions(NamedTuple):
    """Restrictions on the coefficients, each made independent of those before it."""

    model: Model
    directions: Floats
    gaps: Floats
    """Imposing a restriction after those before it adds the square of its gap to SSE."""
    surprises: Floats
    """With robust errors, it adds the square of this to Wald's χ²."""

    @staticmethod
    def of(model: Model, images: Floats) -> "Restrictions":
        """From projected vectors whose residuals are d − Cb."""
        orthonormalise(images)
        directions, gaps = model.coordinates(images), images[0, 0, -1]
        if model.covariance.robust is None:
            return Restrictions(model, directions, gaps, gaps)
        return Restrictions(
            model, directions, gaps, _whitened(gaps, model.covariance_along(directions))
        )

    def extra(self, part: slice) -> float:
        """The extra sum of squares of these restrictions."""
        extra = float(self.gaps[part] @ self.gaps[part])
        return extra if math.sqrt(extra) > self.model.noise_floor else 0.0

    def test(self, part: slice = slice(None)) -> Test:
        """F = [(SSE_R − SSE_F)/q] / MSE for q restrictions. With robust errors, Wald's F."""
        model, count = self.model, len(self.gaps[part])
        if model.covariance.robust is None:
            figures = self.extra(part), count, model.sse, model.df_error
            return general_linear_test(*figures, "general linear test")
        statistic = float(np.square(self.surprises[part]).mean())
        if model.sse == 0:
            statistic = ratio(self.extra(part), 0.0)
        df = min(model.dfs_along(self.directions[:, part]).tolist())
        method = f"Wald test ({model.errors_name})"
        test = f_test(statistic, count, int(df) if df == int(df) else df, method)
        if model.covariance.clusters is None or model.std_errors == "hc1":
            return test
        return self._as_hotellings(test, part, model.covariance.clusters)

    def _as_hotellings(self, wald: Test, part: slice, clusters: int) -> Test:
        """G clusters estimate a covariance as G observations do, so Wald's χ² is Hotelling's T².

        Taken as F, it would reject several times too often. The factor is Rao's, which allows for
        any restrictions that were imposed before these.
        """
        start, stop, _ = part.indices(len(self.gaps))
        if stop == 1:
            return wald
        count, df = stop - start, clusters - stop if clusters > stop else math.nan
        factor = df / (clusters - 1 + float(self.surprises[:start] @ self.surprises[:start]))
        return replace(
            wald,
            distribution="Wald's F",
            p_value=f_p_value(wald.statistic * factor, count, df),
            method=f"{wald.method}, by Hotelling's distribution",
            _critical=functools.partial(_scaled_critical, count, df, factor),
        )


def _scaled_critical(count: int, df: float, factor: float, alpha: float) -> float:
    return f_critical(alpha, count, df) / factor


def test_coefficients(model: Model, hypothesis: Any, values: Any = None) -> Test:
    return Restrictions.of(
        model, images_of(model, *_restrictions(model, hypothesis, values))
    ).test()


def test_of_zeros(model: Model, positions: Sequence[int]) -> Test:
    """The test that these coefficients are all 0."""
    return Restrictions.of(model, model.coefficient_images(positions)).test()


def _whitened(values: Floats, covariance: Floats) -> Floats:
    """Each value less its regression on those before it, in standard errors.

    They are NaN from the first that has no variance of its own, as when clusters are fewer.
    """
    is_unknown = ~(np.diagonal(covariance) > 0)
    known = len(values) if (first := first_true(is_unknown)) is None else first
    sds = np.sqrt(np.diagonal(covariance)[:known])
    variances, axes = np.linalg.eigh(covariance[:known, :known] / sds / sds[:, None])
    factor = np.linalg.qr((axes * np.sqrt(np.maximum(variances, 0.0))).T).R.T
    if (first := first_true(np.diagonal(factor) ** 2 < _NOTHING)) is not None:
        known = first
    whitened = np.full(len(values), np.nan)
    whitened[:known] = np.linalg.solve(factor[:known, :known], values[:known] / sds[:known])
    return whitened


def regression_sum_of_squares(model: Model, slopes: Mapping[str, float]) -> float:
    """β'Sβ: the SSR of data that lay exactly on a surface with these slopes."""
    images = images_of(model, *_restrictions(model, slopes, None))
    images[0, 0, -1], images[0, 1, -1] = list(slopes.values()), 0.0
    orthonormalise(images)
    return float(images[0, 0, -1] @ images[0, 0, -1])


def _restrictions(model: Model, hypothesis: Any, values: Any) -> tuple[Floats, Floats]:
    """C and d, from a mapping of terms to values or from a matrix and its values."""
    names = model.spec.coefficient_names
    if isinstance(hypothesis, Mapping) and hypothesis and values is None:
        for term, value in hypothesis.items():
            require_finite(f"The value for {term!r}", value)
        positions = [coefficient_named(model.spec, term) for term in hypothesis]
        for position in positions:
            if positions.count(position) > 1:
                same = (t for t, p in zip(hypothesis, positions, strict=True) if p == position)
                raise SlopewiseError(
                    f"{listed(same)} are the same term, {names[position]!r}. Give it one value."
                )
        return np.eye(len(names))[positions], np.array(list(hypothesis.values()), float)
    wrong_shape = SlopewiseError(
        f"The hypothesis must be a dict such as {{{names[-1]!r}: 0}}, or a matrix of finite "
        f"numbers with a column for each of {listed(names)} and a value for each row."
    )
    try:
        contrasts = np.atleast_2d(np.asarray(hypothesis, float))
        targets = np.broadcast_to(
            np.asarray(0 if values is None else values, float), len(contrasts)
        )
    except (TypeError, ValueError):
        raise wrong_shape from None
    if contrasts.shape[1:] != (len(names),) or not np.isfinite([*contrasts.flat, *targets]).all():
        raise wrong_shape
    peaks = np.abs(contrasts).max(axis=0, initial=0)
    if np.linalg.matrix_rank(contrasts / np.where(peaks > 0, peaks, 1)) < max(len(contrasts), 1):
        raise SlopewiseError(
            "The rows of the contrast matrix are not independent. "
            "Leave out any that is zero or follows from the others."
        )
    return contrasts, targets


def images_of(model: Model, contrasts: Floats, targets: Floats) -> Floats:
    """Project each restriction as a row whose response is d, so that its residual is d − Cb."""
    exact = np.array([[Fraction(value) for value in row] for row in contrasts.tolist()])
    vectors = model.spec.coefficient_vectors()
    if vectors is not None:
        exact = exact @ np.array(vectors)
    padding = [Fraction(0)] * (model.df_regression + 1 - exact.shape[1])
    rows = [[*padding, *row, Fraction(d)] for row, d in zip(exact, targets.tolist(), strict=True)]
    return project(model.solution, *as_vectors(rows))
