"""A fit's coefficients, figures and tests."""

import math
from collections.abc import Mapping
from typing import Any

import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.inference.records import Estimate, Interval, Test
from slopewise.numerics.arrays import Floats
from slopewise.regression.estimates import anova, coefficients, hypotheses
from slopewise.regression.estimates.anova import ExpectedMeanSquares
from slopewise.regression.estimates.coefficients import CoefficientFamily, Sums
from slopewise.regression.fit_base import FitBase


class Estimates(FitBase):
    __slots__ = ()

    def __getitem__(self, term: str) -> Estimate:
        """The coefficient of a term."""
        return self._model.coefficient(self._model.position(term))

    @property
    def terms(self) -> tuple[str, ...]:
        """The names of the coefficients, in the order of ``coefficients()`` and ``vcov``."""
        return self._model.design.coefficient_names

    @property
    def slope(self) -> Estimate:
        """b₁ = SCP_XY / SS_X, with standard error √(MSE / SS_X)."""
        self._model.require_one_term("slope")
        return self._model.coefficient(-1)

    @property
    def intercept(self) -> Estimate:
        """b₀ = Ȳ − b₁X̄."""
        if not self._model.design.intercept:
            raise SlopewiseError(
                "This model goes through the origin and has no intercept. "
                "Fit with intercept=True to estimate one."
            )
        return self._model.coefficient(0)

    @property
    def n(self) -> int:
        """The number of rows used."""
        return self._model.n

    @property
    def n_dropped(self) -> int:
        """The number of rows left out for a missing value or a weight of zero."""
        return self._model.n_dropped

    @property
    def df_error(self) -> int:
        """n − p, for p coefficients."""
        return self._model.df_error

    @property
    def sse(self) -> float:
        """Σw(Y − Ŷ)²."""
        return self._model.sse

    @property
    def ssr(self) -> float:
        """SSTO − SSE."""
        return self._model.ssr

    @property
    def ssto(self) -> float:
        """Σw(Y − Ȳ)², or ΣwY² without an intercept."""
        return self._model.ssto

    @property
    def mse(self) -> float:
        """SSE / (n − p)."""
        return self._model.mse

    @property
    def sigma(self) -> float:
        """s = √MSE."""
        return self._model.sigma

    @property
    def r(self) -> float:
        """√R², with the sign of the slope."""
        return self._model.r

    @property
    def r_squared(self) -> float:
        """SSR / SSTO. NaN without an intercept."""
        return self._model.r_squared

    @property
    def r_squared_uncentered(self) -> float:
        """1 − SSE / ΣwY², which R prints as R² when there is no intercept."""
        return self._model.r_squared_uncentered

    @property
    def adj_r_squared(self) -> float:
        """1 − MSE / (SSTO / (n − 1))."""
        return self._model.adj_r_squared

    @property
    def aic(self) -> float:
        """Akaike's criterion. As in R, σ counts as a parameter."""
        return self._model.information_criterion(2.0)

    @property
    def bic(self) -> float:
        """Schwarz's criterion. As in R, σ counts as a parameter."""
        return self._model.information_criterion(math.log(self.n))

    @property
    def vcov(self) -> Floats:
        """The estimated covariance matrix of the coefficients."""
        return self._model.vcov

    @property
    def sums(self) -> Sums:
        """A line's means, sums of squares and products, and standard deviations."""
        return coefficients.sums(self._model)

    def coefficients(
        self, *, level: float = 0.95, simultaneous: CoefficientFamily | None = None
    ) -> pl.DataFrame:
        """A row for each term, with its t test against 0 and its interval.

        With ``simultaneous="bonferroni"`` the intervals hold together at ``level``.
        """
        return coefficients.coefficient_table(self._model, level, simultaneous)

    def sigma_interval(self, *, level: float = 0.95) -> Interval:
        """An interval for σ, from SSE/σ² ~ χ²(n − p). It leans heavily on normal errors."""
        return coefficients.sigma_interval(self._model, level)

    def anova(self, *, uncorrected: bool = False) -> pl.DataFrame:
        """The ANOVA table. ``uncorrected`` adds the correction for the mean, nȲ², and ΣY²."""
        return anova.anova_table(self._model, uncorrected=uncorrected)

    def expected_mean_squares(
        self, *, slope: float | Mapping[str, float] | None = None, sigma: float | None = None
    ) -> ExpectedMeanSquares:
        """E(MSR) = σ² + β₁²·SS_X and E(MSE) = σ², for a true slope and σ.

        The estimates stand in for any not given. With several terms, ``slope`` is a dict.
        """
        return anova.expected_mean_squares(self._model, slope, sigma)

    def f_test(self) -> Test:
        """The test that no term matters: F = MSR/MSE, or Wald's F with robust errors."""
        return anova.overall_f_test(self._model)

    def test(self, hypothesis: Mapping[str, float] | Any, values: Any = None) -> Test:
        """The general linear test of several coefficients together.

        Give a dict of terms and their values under the null hypothesis, or a contrast matrix C
        and the ``values`` d (zeros by default) of Cβ = d.

        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("trees"), y="Girth", x="Volume")
        >>> round(fit.test({"Intercept": 8, "Volume": 0.2}).statistic, 2)
        15.98
        """
        return hypotheses.test_coefficients(self._model, hypothesis, values)
