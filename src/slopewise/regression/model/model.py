"""A solved linear model, and the figures that describe its fit."""

import math
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

import numpy as np

from slopewise.errors import SlopewiseError, listed
from slopewise.inference.records import Estimate, ratio
from slopewise.numerics.arrays import Floats
from slopewise.numerics.exact.moments import DROPPED, LOG_WEIGHTS, ROWS, Moments
from slopewise.numerics.exact.project import project, read_off
from slopewise.numerics.exact.solve import NOISE_FLOOR, ROUNDING, SSE, SSR, SSTO, Solution
from slopewise.sources.column import Clock
from slopewise.spec.dataset import Dataset
from slopewise.spec.spec import Design, as_vectors

StdErrors = Literal["classical", "hc3", "hac"]

_CHEAP_PASS = 5e8  # products: about a second


@dataclass(slots=True, eq=False)
class Model:
    """Y = β₀ + β₁X₁ + … + ε, fitted. Every result of a fit is a function of this."""

    design: Design
    moments: Moments
    solution: Solution
    dataset: Dataset | None
    """None for a fit from summary figures."""

    clocks: list[Clock | None]
    """One for each variable, and then the response's."""

    std_errors: StdErrors = "classical"

    robust_covariance: Floats | None = None
    """The covariance of the coefficients of the orthonormal basis, where it is not MSE·I."""

    lags: int | None = None
    """How far apart the rows may be that Newey-West errors allow to be correlated."""

    n: int = field(init=False)
    p: int = field(init=False)
    """The number of coefficients, the intercept included."""

    sse: float = field(init=False)
    ssr: float = field(init=False)
    ssto: float = field(init=False)
    estimates: Floats = field(init=False)
    errors: Floats = field(init=False)
    """The standard errors of the estimates."""

    def __post_init__(self) -> None:
        self.n = int(self.moments.tallies[0, ROWS])
        self.p = len(self.design.terms) + self.design.intercept
        figures = self.solution.figures[0].tolist()
        self.sse, self.ssr, self.ssto = figures[SSE], figures[SSR], figures[SSTO]
        self.estimates, self.errors = self.evaluate(self.coefficient_images())

    def coefficient_images(self) -> Floats:
        """The coefficients as projected vectors: see ``numerics.project``."""
        vectors = self.design.coefficient_vectors()
        if vectors is None:
            return self.solution.transform[..., not self.design.intercept : -1].copy()
        return project(self.solution, *as_vectors([[*row, Fraction(0)] for row in vectors]))

    def coordinates(self, images: Floats) -> Floats:
        """The p orthonormal coordinates of each projected vector, rounded to doubles."""
        return images[0, 0, not self.design.intercept : -1]

    def evaluate(self, images: Floats) -> tuple[Floats, Floats]:
        """The estimates and standard errors at projected vectors."""
        estimates, unit_errors = read_off(self.solution, images)
        if self.robust_covariance is None:
            return estimates[0], self.sigma * unit_errors[0]
        with np.errstate(invalid="ignore"):
            directions = np.where(unit_errors > 0, self.coordinates(images) / unit_errors, 0.0)
        variances = (directions * (self.robust_covariance @ directions)).sum(axis=0)
        return estimates[0], unit_errors[0] * np.sqrt(np.maximum(variances, 0.0))

    def coefficient(self, position: int) -> Estimate:
        return Estimate(self.estimates.item(position), self.errors.item(position), self.df_error)

    def position(self, term: str) -> int:
        names = self.design.coefficient_names
        if term in names:
            return names.index(term)
        *loose, wanted = (str(name).replace(" ", "").casefold() for name in (*names, term))
        if loose.count(wanted) == 1:  # I(x**2) is I(x ** 2)
            return loose.index(wanted)
        raise SlopewiseError(f"There is no term {term!r}. The terms are {listed(names)}.")

    @property
    def vcov(self) -> Floats:
        coordinates = self.coordinates(self.coefficient_images())
        with np.errstate(over="ignore"):
            if self.robust_covariance is None:
                return self.mse * (coordinates.T @ coordinates)
            return coordinates.T @ self.robust_covariance @ coordinates

    @property
    def n_dropped(self) -> int:
        return int(self.moments.tallies[0, DROPPED])

    @property
    def df_regression(self) -> int:
        return len(self.design.terms)

    @property
    def leading(self) -> int:
        """The position of the first slope, or of the intercept where there is none."""
        return int(self.design.intercept and self.p > 1)

    @property
    def df_error(self) -> int:
        return self.n - self.p

    @property
    def mse(self) -> float:
        return self.sse / self.df_error

    @property
    def sigma(self) -> float:
        return math.sqrt(self.mse)

    @property
    def r_squared(self) -> float:
        """SSR/SSTO. Without an intercept those are sums about zero, and this is undefined."""
        return ratio(self.ssr, self.ssto) if self.design.intercept else math.nan

    @property
    def r_squared_uncentered(self) -> float:
        """1 − SSE/ΣY²."""
        explained = self.ssr + (self.correction_for_mean if self.design.intercept else 0.0)
        return ratio(explained, explained + self.sse)

    @property
    def adj_r_squared(self) -> float:
        if not self.design.intercept:
            return math.nan
        return 1 - ratio(self.mse, self.ssto / (self.n - 1))

    @property
    def r(self) -> float:
        self.require_one_term("r")
        return math.copysign(math.sqrt(self.r_squared), self.estimates[-1])

    @property
    def correction_for_mean(self) -> float:
        """nȲ², or (Σw)Ȳ² with weights."""
        mean = float(self.moments.mean(self.df_regression + 1)[0])
        return float(self.moments.total_weight[0]) * mean * mean

    def information_criterion(self, penalty: float) -> float:
        """−2 log L + penalty·(p + 1). σ counts as a parameter, as in R."""
        if self.sse == 0:
            return -math.inf
        log_weights = float(self.moments.tallies[0, LOG_WEIGHTS])
        deviance = self.n * (math.log(2 * math.pi * self.sse / self.n) + 1) - log_weights
        return deviance + penalty * (self.p + 1)

    @property
    def is_perfect(self) -> bool:
        """Whether the residuals are no more than the rounding of the stored values."""
        return bool(math.sqrt(self.sse) <= self.solution.figures[0, ROUNDING])

    @property
    def is_constant(self) -> bool:
        """Whether the response varies by no more than its rounding."""
        return bool(math.sqrt(self.ssto) <= self.solution.figures[0, ROUNDING])

    @property
    def noise_floor(self) -> float:
        """Residuals shorter than this are an artefact of the arithmetic."""
        return float(self.solution.figures[0, NOISE_FLOOR])

    @property
    def has_rows_at_hand(self) -> bool:
        """Whether another pass over the rows costs next to nothing."""
        is_small = self.dataset is not None and self.dataset.table.is_small
        return is_small and self.n * self.p**2 <= _CHEAP_PASS

    @property
    def is_weighted(self) -> bool:
        return self.dataset is not None and self.dataset.weights is not None

    @property
    def limits(self) -> Floats:
        """The least (row 0) and greatest (row 1) of each variable. NaN from summary figures."""
        limits = self.design.limits
        return self.moments.limits[0, :, :-1] if limits is None else limits

    def require_one_term(self, result: str) -> None:
        terms = self.design.terms
        if not terms:
            raise SlopewiseError(f"{result} needs a predictor, and this model has none. Give x=.")
        if len(terms) > 1:
            raise SlopewiseError(
                f"{result} is for a straight line, and this model has the terms {listed(terms)}. "
                f"Ask for a coefficient by name, as in fit[{terms[0]!r}]."
            )

    def require_rows(self, result: str) -> Dataset:
        if self.dataset is None:
            raise SlopewiseError(
                f"The rows are needed for {result}, and this fit is from summary figures. "
                "Use sw.fit on the data."
            )
        return self.dataset

    def require_order(self, result: str) -> None:
        if not self.require_rows(result).table.is_ordered:
            raise SlopewiseError(
                f"The order of the rows is needed for {result}, and this source does not keep "
                "one. Write the rows to files in order, and fit those."
            )

    def require_error(self, result: str) -> None:
        self.require_rows(result)
        if self.is_perfect:
            raise SlopewiseError(
                f"The fit is perfect, to within rounding, so there are no errors for {result}."
            )

    def require_constant_variance(self, result: str) -> None:
        if self.std_errors != "classical":
            raise SlopewiseError(
                f"{result} assumes independent errors of constant variance, which "
                f"std_errors={self.std_errors!r} does not. Fit with the default standard errors, "
                "and with weights if the variance changes."
            )
