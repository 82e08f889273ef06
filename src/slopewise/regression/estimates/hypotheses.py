"""The general linear test of Cβ = d, within one model."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from slopewise.errors import SlopewiseError, listed, require_finite
from slopewise.inference.records import Test, f_test, general_linear_test, ratio
from slopewise.numerics.arrays import Floats
from slopewise.numerics.exact.orthogonalise import orthonormalise
from slopewise.numerics.exact.project import as_vectors, project
from slopewise.regression.model.model import Model


def test_coefficients(model: Model, hypothesis: Any, values: Any = None) -> Test:
    """F = [(SSE_R − SSE_F)/q] / MSE for q restrictions. With robust errors, Wald's F."""
    images = _images(model, *_restrictions(model, hypothesis, values))
    orthonormalise(images)
    directions, gaps = model.coordinates(images), images[0, 0, -1]
    count = len(gaps)
    if np.linalg.norm(gaps) <= model.noise_floor:
        gaps = np.zeros(count)
    if model.covariance.robust is None:
        extra = float(gaps @ gaps)
        return general_linear_test(extra, count, model.sse, model.df_error, "general linear test")
    covariance = directions.T @ model.covariance.robust @ directions
    statistic = math.nan
    if np.isfinite(covariance).all():
        variances, axes = np.linalg.eigh(covariance)
        statistic = float(ratio((gaps @ axes) ** 2, np.maximum(variances, 0.0)).mean())
    df = min(model.dfs_along(directions).tolist())
    return f_test(
        statistic,
        count,
        int(df) if df == int(df) else df,
        f"Wald test ({model.std_errors.upper()})",
    )


def regression_sum_of_squares(model: Model, slopes: Mapping[str, float]) -> float:
    """β'Sβ: the SSR of data that lay exactly on a surface with these slopes."""
    images = _images(model, *_restrictions(model, slopes, None))
    images[0, 0, -1], images[0, 1, -1] = list(slopes.values()), 0.0
    orthonormalise(images)
    return float(images[0, 0, -1] @ images[0, 0, -1])


def _restrictions(model: Model, hypothesis: Any, values: Any) -> tuple[Floats, Floats]:
    """C and d, from a mapping of terms to values or from a matrix and its values."""
    names = model.spec.coefficient_names
    if isinstance(hypothesis, Mapping) and hypothesis and values is None:
        for term, value in hypothesis.items():
            require_finite(f"The value for {term!r}", value)
        positions = [model.position(term) for term in hypothesis]
        for position in positions:
            if positions.count(position) > 1:
                same = (t for t, p in zip(hypothesis, positions, strict=True) if p == position)
                raise SlopewiseError(
                    f"{listed(same)} are the same term, {names[position]!r}. Give it one value."
                )
        return np.eye(model.p)[positions], np.array(list(hypothesis.values()), float)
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
    if contrasts.shape[1:] != (model.p,) or not np.isfinite([*contrasts.flat, *targets]).all():
        raise wrong_shape
    peaks = np.abs(contrasts).max(axis=0, initial=0)
    if np.linalg.matrix_rank(contrasts / np.where(peaks > 0, peaks, 1)) < max(len(contrasts), 1):
        raise SlopewiseError(
            "The rows of the contrast matrix are not independent. "
            "Leave out any that is zero or follows from the others."
        )
    return contrasts, targets


def _images(model: Model, contrasts: Floats, targets: Floats) -> Floats:
    """Project each restriction as a row whose response is d, so that its residual is d − Cb."""
    exact = np.array([[Fraction(value) for value in row] for row in contrasts.tolist()])
    vectors = model.spec.coefficient_vectors()
    if vectors is not None:
        exact = exact @ np.array(vectors)
    padding = [Fraction(0)] * (model.df_regression + 1 - exact.shape[1])
    rows = [[*padding, *row, Fraction(d)] for row, d in zip(exact, targets.tolist(), strict=True)]
    return project(model.solution, *as_vectors(rows))
