"""Repeated sampling: draw y again and again at fixed x, and fit every sample as a group."""

import functools
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import special

from slopewise.errors import (
    SlopewiseError,
    require_choice,
    require_count,
    require_finite,
    require_positive,
)
from slopewise.inference.distributions import alpha_of
from slopewise.inference.multiplicity import multiplier
from slopewise.inference.result_table import result_table
from slopewise.numerics.arrays import NO_MATRIX, NO_VECTOR, Floats
from slopewise.numerics.exact.accumulate import moments_of_runs
from slopewise.numerics.exact.limits import LARGEST, SMALLEST
from slopewise.numerics.exact.solve import solve
from slopewise.planning.theory.slope_designs import Design, power_at
from slopewise.regression.model.group_lines import line_figures
from slopewise.regression.model.residuals import FittedRows
from slopewise.sources.engines.threads import in_threads
from slopewise.typing import Errors

TAIL_DF, SPREAD_RATIO, AUTOCORRELATION = 3, 10, 0.7
STATISTICS = ("intercept", "slope", "studentized_slope", "mse", "msr", "mean_response")
INTERVALS = ("intercept", "slope", "mean response", "prediction", "band")

MAX_DRAWS = 10**10
MOST_KEPT = 10**6
_DRAWS_AT_ONCE = 2**17
# Errors smaller than this beside the line would be lost in rounding y.
_LEAST_NOISE = 1e-11
_SURPRISING = 0.001


@dataclass(frozen=True)
class Experiment:
    """A true line, the x at which it is sampled, and the intervals to make from each sample."""

    x: Floats
    design: Design
    intercept: float
    slope: float
    sigma: float
    errors: Errors
    at: float
    level: float

    def __post_init__(self) -> None:
        for name in ("intercept", "slope", "at"):
            require_finite(name, getattr(self, name))
        require_positive("sigma", self.sigma)
        require_choice("errors", self.errors, Errors)
        require_count("The number of rows in x", self.design.n, 3)
        size = abs(self.intercept) + abs(self.slope) * max(float(abs(self.x).max()), abs(self.at))
        if not max(size * _LEAST_NOISE, SMALLEST * 1e10) <= self.sigma <= LARGEST * _LEAST_NOISE:
            raise SlopewiseError(
                f"sigma is {self.sigma:g}. It must lie between 1e-110 and 1e109, and be at least "
                f"{_LEAST_NOISE:g} of the line's {size:g}. Measure x and y from nearer origins."
            )

    def mean_at(self, x: Floats) -> Floats:
        return self.intercept + self.slope * x

    @functools.cached_property
    def means(self) -> Floats:
        return self.mean_at(self.x)

    @functools.cached_property
    def mean_x(self) -> float:
        return float(self.x.mean())

    def unit_error(self, x: float) -> float:
        """σ(Ŷ)/σ at x."""
        distance = (x - self.mean_x) / math.sqrt(self.design.ss_x)
        return math.hypot(self.design.n**-0.5, distance)

    def theory(self) -> tuple[Floats, Floats]:
        """The mean and standard deviation of each statistic, for independent normal errors."""
        df, variance, error = self.design.df, self.sigma**2, self.design.std_error(self.sigma)
        shift = (self.slope / error) ** 2
        spread_of_t = math.sqrt(df / (df - 2)) if df > 2 else math.inf if df == 2 else math.nan
        pairs = [
            (self.intercept, self.sigma * self.unit_error(0)),
            (self.slope, error),
            (0.0 if df > 1 else math.nan, spread_of_t),
            (variance, variance * math.sqrt(2 / df)),
            (variance * (1 + shift), variance * math.sqrt(2 + 4 * shift)),
            (self.intercept + self.slope * self.at, self.sigma * self.unit_error(self.at)),
        ]
        means, spreads = np.array(pairs).T
        return means, spreads


class Tally(NamedTuple):
    draws: pl.DataFrame
    distributions: pl.DataFrame
    coverage: pl.DataFrame
    rejection_rate: float
    power: float


def simulate(experiment: Experiment, runs: int, seed: int) -> Tally:
    """Each batch of runs has its own stream of random numbers, so threads change nothing."""
    design, alpha = experiment.design, alpha_of(experiment.level)
    _require_feasible(design.n, runs, seed)
    means, spreads = experiment.theory()
    origins = np.nan_to_num(means)[:, None]
    units = np.where(np.isfinite(spreads), spreads, 1.0)[:, None]
    step = max(_DRAWS_AT_ONCE // design.n, 1)

    def run_batch(start: int) -> tuple[Floats, Floats, Floats]:
        random = np.random.default_rng([seed, start])
        values, verdicts = _sample_and_fit(experiment, min(step, runs - start), random)
        scores = (values[: len(STATISTICS)] - origins) / units
        return values, np.array([scores.sum(axis=1), (scores**2).sum(axis=1)]), verdicts

    kept, sums, counts = [], np.zeros((2, len(STATISTICS))), np.zeros(len(INTERVALS) + 1)
    for number, batch in enumerate(in_threads(run_batch, range(0, runs, step))):
        kept += [batch[0]] if number * step < MOST_KEPT else []
        sums, counts = sums + batch[1], counts + batch[2]
    draws = np.concatenate(kept, axis=1)[:, :MOST_KEPT]
    distributions = {
        "mean": origins[:, 0] + units[:, 0] * sums[0] / runs,
        "expected_mean": means,
        "sd": units[:, 0] * np.sqrt((sums[1] - sums[0] ** 2 / runs) / (runs - 1)),
        "expected_sd": spreads,
    }
    rates = counts[:-1] / runs
    coverage = {
        "level": np.full(len(rates), experiment.level),
        "coverage": rates,
        "std_error": np.sqrt(rates * (1 - rates) / runs),
        "departs": _tail_chance(counts[:-1], runs, experiment.level) < _SURPRISING,
    }
    return Tally(
        result_table(dict(zip((*STATISTICS, "conf_low", "conf_high"), draws, strict=True))),
        result_table({"statistic": STATISTICS, **distributions}),
        result_table({"interval": INTERVALS, **coverage}),
        float(counts[-1] / runs),
        power_at(design, experiment.slope, experiment.sigma, 0, alpha, "two-sided"),
    )


def levels_of(fitted: FittedRows) -> Floats:
    """The x of a fit, whose line is to be taken for the truth."""
    spec = fitted.model.spec
    if not (spec.intercept and spec.is_line and spec.weights is None):
        raise SlopewiseError(
            "A simulation copies a plain straight line: one x, an intercept and no weights. "
            "For any other, give the levels of x themselves."
        )
    return fitted.gather("a simulation", lambda rows: rows.block.high[0])


def _tail_chance(hits: Floats, runs: int, level: float) -> Floats:
    """The binomial chance of as few hits or fewer, or of as many or more: whichever is less."""
    fewer = special.betaincc(hits + 1, runs - hits, level)
    more = special.betainc(hits, runs - hits + 1, level)
    return np.fmin(fewer, more)


def _require_feasible(n: int, runs: int, seed: int) -> None:
    require_count("runs", runs, 2)
    require_count("seed", seed, 0)
    if n * int(runs) > MAX_DRAWS:
        raise SlopewiseError(
            f"{runs:,} runs of {n:,} rows are more than the limit of {MAX_DRAWS:,} draws. "
            "Ask for fewer runs."
        )


def _sample_and_fit(
    truth: Experiment, runs: int, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """Each run's statistics and slope interval; and counts of runs that cover, and that reject."""
    n, df = truth.design.n, truth.design.df
    errors, new_errors = _draw(truth, runs, random)
    rows = np.empty((2, runs, n))
    rows[0] = truth.x
    errors *= truth.sigma
    np.add(truth.means, errors, out=rows[1])
    moments = moments_of_runs(rows.reshape(2, -1), NO_MATRIX, NO_VECTOR, n * np.arange(1, runs + 1))
    assert moments is not None
    solution = solve(moments)
    lines = line_figures(moments, solution)

    t = multiplier(truth.level, df, "two-sided", None, 1)
    w = multiplier(truth.level, df, "two-sided", "working-hotelling", 2)
    mean_x, unit_error = moments.mean_x, truth.unit_error(truth.at)
    studentized = (lines.slope - truth.slope) / lines.slope_std_error
    off_at_centre = (moments.mean_y - truth.mean_at(mean_x)) / lines.sigma
    off_at_point = off_at_centre + (lines.slope - truth.slope) * (truth.at - mean_x) / lines.sigma
    margin = t * lines.slope_std_error
    verdicts = [
        abs(lines.intercept - truth.intercept) <= t * lines.intercept_std_error,
        abs(studentized) <= t,
        abs(off_at_point) <= t * unit_error,
        abs(off_at_point - truth.sigma * new_errors / lines.sigma) <= t * math.hypot(1, unit_error),
        # This is the greatest number of standard errors by which the line is off, at any x.
        np.hypot(off_at_centre * math.sqrt(n), studentized) <= w,
        abs(lines.slope) > margin,
    ]
    values = [lines.intercept, lines.slope, studentized, solution.sse / df, solution.ssr]
    values.append(moments.mean_y + lines.slope * (truth.at - mean_x))
    return np.array([*values, lines.slope - margin, lines.slope + margin]), np.sum(verdicts, axis=1)


def _draw(truth: Experiment, runs: int, random: np.random.Generator) -> tuple[Floats, Floats]:
    """Errors ``[run, row]`` of mean 0 and mean variance 1, and those of a new row at ``at``."""
    shape = runs, truth.design.n + 1
    if truth.errors == "heavy-tailed":
        errors = random.standard_t(TAIL_DF, shape) * math.sqrt((TAIL_DF - 2) / TAIL_DF)
    elif truth.errors == "skewed":
        errors = random.standard_exponential(shape) - 1
    else:
        errors = random.standard_normal(shape)
    if truth.errors == "unequal-variance":
        places = np.interp(np.append(truth.x, truth.at), (truth.x.min(), truth.x.max()), (0, 1))
        spreads = SPREAD_RATIO**places
        errors *= spreads / math.sqrt(np.mean(spreads[:-1] ** 2))
    elif truth.errors == "autocorrelated":
        _autocorrelate(errors[:, :-1].T)
    return errors[:, :-1], errors[:, -1]


def _autocorrelate(errors: Floats) -> None:
    """Make a stationary AR(1) series down each column. Each pass doubles the lags taken in."""
    errors[1:] *= math.sqrt(1 - AUTOCORRELATION**2)
    lag = 1
    while lag < len(errors) and AUTOCORRELATION**lag > 2.0**-53:
        errors[lag:] += AUTOCORRELATION**lag * errors[:-lag]
        lag *= 2
