"""Model: a solved linear model, and the figures that describe its fit."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import polars as pl

from slopewise.advice import Option
from slopewise.errors import MissingAttributeError, SlopewiseError, listed
from slopewise.inference.records import Estimate, ratio
from slopewise.numerics.arrays import Booleans, Floats
from slopewise.numerics.binning import Range
from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.exact.project import as_vectors, project, read_off
from slopewise.numerics.exact.solve import Solution
from slopewise.numerics.groups.level_means import LevelMeans
from slopewise.spec.spec import Spec
from slopewise.typing import StdErrors


class Covariance(NamedTuple):
    """How the standard errors are found."""

    kind: StdErrors = "classical"

    robust: Floats | None = None
    """The covariance of the coefficients of the orthonormal basis, where it is not MSE·I."""

    lags: int | None = None
    """How far apart the rows may be that Newey-West errors allow to be correlated."""
    dfs: Floats | None = None
    """The degrees of freedom of each coordinate's variance, where they are not n − p."""
    clusters: int | None = None

    blind: Floats | None = None
    """A positive semidefinite matrix. Directions that it does not take to 0 have no variance."""
    needed: str | None = None
    """One of the clusters without which the model cannot be fitted."""
    axes: Floats | None = None
    """As columns, the coordinates that ``dfs`` are of, where they are not the model's own."""


CLASSICAL = Covariance()
_UNSEEN, _NO_VARIANCE = 1e-10, 1e-14


class Intercepts(NamedTuple):
    """The absorbed levels. Each has an intercept that takes the fit through the level's means."""

    keys: pl.Series
    means: LevelMeans
    within: Moments
    """The products about the levels' means, which are what is solved."""

    def select(self, columns: Sequence[int]) -> "Intercepts":
        return Intercepts(self.keys, self.means.select(columns), self.within.select(columns))


@dataclass(slots=True, eq=False)
class Model:
    """Y = β₀ + β₁X₁ + … + ε, fitted. It is plain data, and holds no rows and no source."""

    spec: Spec
    moments: Moments
    solution: Solution
    covariance: Covariance = CLASSICAL

    gaps: Mapping[str, int] = field(default_factory=dict)
    """How many rows lacked a value, in each of the data's columns that has any such."""
    left_out: tuple[int, ...] = ()
    """The rows that the user chose to leave out."""
    intercepts: Intercepts | None = None

    # The rest follows from those.
    n: int = field(init=False)
    p: int = field(init=False)
    """The number of parameters of the mean: the coefficients, and any absorbed intercepts."""

    sse: float = field(init=False)
    ssr: float = field(init=False)
    ssto: float = field(init=False)
    estimates: Floats = field(init=False)
    errors: Floats = field(init=False)
    """The standard errors of the estimates."""

    def __post_init__(self) -> None:
        self.n = int(self.moments.n.item())
        self.p = len(self.spec.columns) + self.spec.intercept
        self.sse, self.ssr, self.ssto = self.solution.sums_of_squares()
        if self.intercepts is not None:
            y = self.moments.columns
            between = self.moments.exact_product(y, y) - self.intercepts.within.exact_product(y, y)
            self.p += len(self.intercepts.keys) - 1
            self.ssr, self.ssto = self.ssr + max(float(between), 0.0), self.moments.ss_y.item()
        self.estimates, self.errors = self.evaluate(self.coefficient_images())

    def coefficient_images(self, positions: Sequence[int] | None = None) -> Floats:
        """Some or all coefficients as projected vectors: see ``numerics.exact.project``."""
        vectors = self.spec.coefficient_vectors()
        if vectors is None:
            images = self.solution.transform[..., not self.spec.shows_intercept : -1]
        else:
            images = project(self.solution, *as_vectors([[*row, Fraction(0)] for row in vectors]))
        return images.copy() if positions is None else np.ascontiguousarray(images[..., positions])

    def coordinates(self, images: Floats) -> Floats:
        """The orthonormal coordinates of each projected vector, rounded to doubles."""
        return images[0, 0, not self.spec.intercept : -1]

    def evaluate(self, images: Floats) -> tuple[Floats, Floats]:
        """The estimates and standard errors at projected vectors."""
        estimates, unit_errors = read_off(self.solution, images)
        if self.covariance.robust is None:
            return estimates[0], self.sigma * unit_errors[0]
        with np.errstate(invalid="ignore"):
            directions = np.where(unit_errors > 0, self.coordinates(images) / unit_errors, 0.0)
        variances = (directions * (self.covariance.robust @ directions)).sum(axis=0)
        variances[self._are_unseen(directions)] = np.nan
        return estimates[0], unit_errors[0] * np.sqrt(np.maximum(variances, 0.0))

    def covariance_along(self, directions: Floats) -> Floats:
        """Of the estimates that have these columns as their coordinates."""
        with np.errstate(over="ignore"):
            if self.covariance.robust is None:
                return self.mse * (directions.T @ directions)
            covariance: Floats = directions.T @ self.covariance.robust @ directions
        is_unseen = self._are_unseen(directions)
        covariance[is_unseen] = covariance[:, is_unseen] = np.nan
        return covariance

    def _are_unseen(self, directions: Floats) -> Booleans:
        covariance, is_unseen = self.covariance, np.zeros(directions.shape[1], bool)
        units = ratio(directions, np.abs(directions).max(axis=0))
        if covariance.blind is not None:
            is_unseen |= (units * (covariance.blind @ units)).sum(axis=0) > _UNSEEN
        if covariance.clusters is not None and covariance.robust is not None:
            # The residuals of a cluster that has a term of its own add up to 0, but for rounding.
            is_unseen |= (units * (covariance.robust @ units)).sum(axis=0) < _NO_VARIANCE * self.mse
        return is_unseen

    def estimate_at(self, images: Floats) -> Estimate:
        """That of one projected vector."""
        estimate, error = (each.item() for each in self.evaluate(images))
        df = self.dfs_along(self.coordinates(images)).item()
        return Estimate(estimate, error, self.df_error if self.covariance.dfs is None else df)

    def coefficient(self, position: int) -> Estimate:
        df = self.df_error if self.covariance.dfs is None else self.coefficient_dfs.item(position)
        return Estimate(self.estimates.item(position), self.errors.item(position), df)

    @property
    def coefficient_dfs(self) -> Floats:
        return self.dfs_along(self.coordinates(self.coefficient_images()))

    def dfs_along(self, directions: Floats) -> Floats:
        """For each column, the mean of its coordinates' dfs: harmonic, and weighted by variance."""
        robust, dfs = self.covariance.robust, self.covariance.dfs
        if robust is None or dfs is None or np.ptp(dfs) == 0:
            return np.full(directions.shape[1], self.df)
        if (axes := self.covariance.axes) is not None:
            directions, robust = axes.T @ directions, axes.T @ robust @ axes
        shares = (
            ratio(directions, np.abs(directions).max(axis=0)) ** 2 * np.diagonal(robust)[:, None]
        )
        means: Floats = np.fmax(ratio(shares.sum(axis=0), (1 / dfs) @ shares), self.df)
        return means.round(1)

    @property
    def df(self) -> float:
        """The degrees of freedom that serve for any estimate: n − p, or fewer if robust."""
        return self.df_error if self.covariance.dfs is None else float(self.covariance.dfs.min())

    @property
    def vcov(self) -> Floats:
        return self.covariance_along(self.coordinates(self.coefficient_images()))

    @property
    def n_dropped(self) -> int:
        return int(self.moments.n_dropped.item())

    @property
    def df_regression(self) -> int:
        return len(self.spec.columns)

    @property
    def df_model(self) -> int:
        """The degrees of freedom of SSR, in which any absorbed levels count."""
        return self.p - self.spec.intercept

    @property
    def leading(self) -> int:
        """The position of the first slope, or of the intercept where there is none."""
        return int(self.spec.shows_intercept and self.p > 1)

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
        return ratio(self.ssr, self.ssto) if self.spec.intercept else math.nan

    @property
    def r_squared_within(self) -> float:
        """The share that the terms explain of the variation within any absorbed levels."""
        return ratio(self.solution.ssr.item(), self.solution.ssto.item())

    @property
    def r_squared_uncentered(self) -> float:
        """1 − SSE/ΣY²."""
        explained = self.ssr + (self.correction_for_mean if self.spec.intercept else 0.0)
        return ratio(explained, explained + self.sse)

    @property
    def adj_r_squared(self) -> float:
        if not self.spec.intercept:
            return math.nan
        return 1 - ratio(self.mse, self.ssto / (self.n - 1))

    @property
    def r(self) -> float:
        self.require_one_term("r")
        self.require_one_intercept("r")
        return math.copysign(math.sqrt(self.r_squared), self.estimates[-1])

    @property
    def correction_for_mean(self) -> float:
        """nȲ², or (Σw)Ȳ² with weights."""
        mean = self.moments.mean_y.item()
        return self.moments.total_weight.item() * mean * mean

    def information_criterion(self, penalty: float) -> float:
        """−2 log L + penalty·(p + 1). σ counts as a parameter, as in R."""
        if self.sse == 0:
            return -math.inf
        log_weights = self.moments.log_weights.item()
        deviance = self.n * (math.log(2 * math.pi * self.sse / self.n) + 1) - log_weights
        return deviance + penalty * (self.p + 1)

    @property
    def is_perfect(self) -> bool:
        """Whether the residuals are no more than the rounding of the stored values."""
        return math.sqrt(self.sse) <= self.solution.rounding.item()

    @property
    def is_constant(self) -> bool:
        """Whether the response varies by no more than its rounding."""
        return math.sqrt(self.ssto) <= self.solution.rounding.item()

    @property
    def noise_floor(self) -> float:
        """Residuals shorter than this are an artefact of the arithmetic."""
        return self.solution.noise_floor.item()

    @property
    def is_weighted(self) -> bool:
        return self.spec.weights is not None

    @property
    def std_errors(self) -> StdErrors:
        return self.covariance.kind

    @property
    def errors_name(self) -> str:
        """Such as ``HC3``, or ``jackknife by firm``."""
        kind, cluster = self.std_errors.upper(), self.spec.cluster
        return kind if cluster is None else f"{'jackknife' if kind == 'HC3' else kind} by {cluster}"

    @property
    def error_option(self) -> Option:
        """The option that asked for errors other than the classical ones."""
        cluster = self.spec.cluster
        return (
            Option("std_errors", self.std_errors) if cluster is None else Option("cluster", cluster)
        )

    @property
    def is_from_figures(self) -> bool:
        """Whether it began as summary figures, which do not give the limits of the rows."""
        return math.isnan(self.moments.least.item(0))

    @property
    def has_prediction_limits(self) -> bool:
        """Whether the fit alone says how a new observation varies."""
        return self.std_errors == "classical" and not isinstance(self.spec.weights, str)

    @property
    def limits(self) -> Floats:
        """The least (row 0) and greatest (row 1) of each variable. NaN from summary figures."""
        if not self.spec.ranges:
            return np.vstack([self.moments.least, self.moments.greatest])[:, :-1]
        return np.array([self.spec.ranges[name] for name in self.spec.variables]).reshape(-1, 2).T

    def range_of(self, name: str) -> Range:
        """The least and the greatest value of one of the data's columns, in the rows used."""
        if name in self.spec.ranges:
            return self.spec.ranges[name]
        j = self.spec.variables.index(name) if name in self.spec.variables else -1
        return self.moments.least[0, j].item(), self.moments.greatest[0, j].item()

    @property
    def means(self) -> Mapping[str, float]:
        """The mean of each variable, at which the effect of another is shown."""
        spec = self.spec
        if spec.plain_terms is not None and not spec.means:
            return {name: self.moments.mean(j).item() for j, name in enumerate(spec.plain_terms, 1)}
        if not spec.means.keys() >= set(spec.variables):
            raise SlopewiseError("This saved fit lacks its variables' means. Fit the data again.")
        return spec.means

    def is_indicator(self, position: int) -> bool:
        """Of all columns between 0 and 1, only those of 0 and 1 have the variance p(1 − p)."""
        moments, j = self.moments, position + 1
        mean, variance = (
            moments.mean(j).item(),
            (moments.product(j, j) / moments.total_weight).item(),
        )
        is_within = moments.limits[0, :, position].tolist() == [0, 1]
        return is_within and math.isclose(variance, mean - mean**2)

    def require_one_term(self, result: str) -> None:
        terms = self.spec.columns
        if not terms:
            raise MissingAttributeError(
                f"{result} needs a predictor, and this model has none. Give ", Option("x"), "."
            )
        if len(terms) > 1:
            raise MissingAttributeError(
                f"{result} is for a straight line, and this model has the terms {listed(terms)}. "
                f"Ask for a coefficient by name, as in fit[{terms[0]!r}]."
            )

    def require_one_intercept(self, result: str) -> None:
        if (column := self.spec.absorb) is not None:
            raise MissingAttributeError(
                f"{result} needs a model with one intercept, and this has one for each level of "
                f"{column!r}. Fit without ",
                Option("absorb"),
                ".",
            )

    def require_error(self, result: str) -> None:
        if self.is_perfect:
            raise SlopewiseError(
                f"The fit is perfect, to within rounding, so there are no errors for {result}."
            )

    def require_constant_variance(self, result: str, *advice: str | Option) -> None:
        if self.std_errors != "classical":
            raise SlopewiseError(
                f"{result} assumes independent errors of constant variance, which ",
                self.error_option,
                " does not. Fit with the default standard errors, "
                "and with weights if the variance changes.",
                *advice,
            )
