"""The analysis of variance."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError, listed, require_finite
from slopewise.inference.records import Test, general_linear_test
from slopewise.inference.result_table import result_table
from slopewise.regression.estimates.hypotheses import (
    regression_sum_of_squares,
    test_of_zeros,
)
from slopewise.regression.model.model import Model


class ExpectedMeanSquares(NamedTuple):
    """The expected mean squares, which unpack as a pair.

    Attributes
    ----------
    msr, mse
        E(MSR) and E(MSE).

    Examples
    --------
    >>> import slopewise as sw
    >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
    >>> fit.expected_mean_squares(slope=0, sigma=2)
    ExpectedMeanSquares(msr=4.0, mse=4.0)
    """

    msr: float
    mse: float

    def to_dict(self) -> dict[str, float]:
        """The fields as plain data.

        Returns
        -------
        dict[str, float]
            ``msr`` and ``mse``.
        """
        return self._asdict()


def overall_f_test(model: Model) -> Test:
    """F = MSR/MSE, of the hypothesis that no term matters. With robust errors, Wald's F."""
    if not model.spec.columns:
        raise SlopewiseError(
            "The F test needs a predictor, and this model has none. "
            "To test the mean, use fit.intercept.test()."
        )
    if model.std_errors != "classical":
        return test_of_zeros(model, range(model.leading, len(model.estimates)))
    return general_linear_test(
        model.ssr, model.df_model, model.sse, model.df_error, "F test of the regression"
    )


def relation_test(model: Model) -> Test | None:
    """The test that the response does not depend on the terms, if the model has one.

    Absorbed intercepts are no part of it. Categories without an intercept have none, since
    their F is of the hypothesis that every mean is 0.
    """
    spec = model.spec
    if not spec.columns or (spec.levels and not spec.intercept):
        return None
    if spec.absorb is None:
        return overall_f_test(model)
    return test_of_zeros(model, range(len(model.estimates)))


def anova_table(model: Model, *, uncorrected: bool = False) -> pl.DataFrame:
    """SSTO = SSR + SSE, and in the modified table also SSTOU = SSTO + nȲ²."""
    df_regression, undefined = model.df_model, math.nan
    msr = model.ssr / df_regression if df_regression else undefined
    statistic = p_value = undefined
    if df_regression and model.std_errors == "classical":
        test = overall_f_test(model)
        statistic, p_value = test.statistic, test.p_value
    rows: list[tuple[object, ...]] = [
        ("regression", df_regression, model.ssr, msr, statistic, p_value),
        ("error", model.df_error, model.sse, model.mse, undefined, undefined),
        ("total", df_regression + model.df_error, model.ssto, undefined, undefined, undefined),
    ]
    if uncorrected:
        if not model.spec.intercept:
            raise SlopewiseError(
                "Without an intercept there is no correction for the mean: "
                "the total in anova() is already the uncorrected ΣY²."
            )
        correction = model.correction_for_mean
        rows += [
            ("correction for mean", 1, correction, undefined, undefined, undefined),
            ("total, uncorrected", model.n, model.ssto + correction, *[undefined] * 3),
        ]
    names = ("source", "df", "ss", "ms", "statistic", "p_value")
    return result_table(dict(zip(names, map(np.array, zip(*rows, strict=True)), strict=True)))


def expected_mean_squares(
    model: Model, slope: float | Mapping[str, float] | None, sigma: float | None
) -> ExpectedMeanSquares:
    """E(MSE) = σ² and E(MSR) = σ² + β₁²·SS_X, or σ² + β'Sβ/k with k terms."""
    model.require_constant_variance("An expected mean square")
    model.require_one_intercept("An expected mean square")
    if sigma is not None:
        require_finite("sigma", sigma)
        if sigma < 0:
            raise SlopewiseError(f"sigma must not be negative, and is {sigma!r}.")
    variance = model.mse if sigma is None else float(sigma) ** 2
    terms = model.spec.coefficient_names[model.spec.intercept :]
    if not terms:
        return ExpectedMeanSquares(math.nan, variance)
    explained = model.ssr
    if slope is not None:
        slopes = slope if isinstance(slope, Mapping) else {terms[0]: slope}
        if set(slopes) != set(terms):
            raise SlopewiseError(f"slope must be a dict with a value for each of {listed(terms)}.")
        explained = regression_sum_of_squares(model, slopes)
    return ExpectedMeanSquares(variance + explained / len(terms), variance)
