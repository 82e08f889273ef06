"""Bias-corrected and accelerated bootstrap limits for the coefficients (Efron, 1987)."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy import special

from slopewise.advice import Option
from slopewise.errors import OptionError, SlopewiseError, require_count
from slopewise.inference.distributions import alpha_of, t_multiplier
from slopewise.inference.records import ratio
from slopewise.inference.result_table import result_table
from slopewise.numerics.arrays import Floats, Integers
from slopewise.regression.model.covariance.refits import (
    CellSums,
    TooManyProductsError,
    cell_sums,
    resampled,
    without_each,
)
from slopewise.regression.model.residuals import FittedRows
from slopewise.sources.engines.threads import in_threads

MAX_RUNS, MAX_WORK = 10**6, 2**39
_FEWEST_RUNS = 99
_WORTH_A_THREAD = 2000  # values in a run
_DRAWS_AT_ONCE, _DRAWS_IN_THE_CACHE = 2**17, 2**15


class Bootstrap(NamedTuple):
    table: pl.DataFrame
    units: int
    """How many rows, or clusters, each run draws."""
    lost: int
    """The most runs in which some one coefficient could not be estimated."""


def bootstrap(fitted: FittedRows, runs: int, seed: int, level: float) -> Bootstrap:
    """Resample the rows, or the clusters if the fit has them."""
    model, alpha = fitted.model, alpha_of(level)
    require_count("seed", seed, least=0)
    cells = _cells(fitted, runs)
    units, are_absorbed = cells.numbered()[1], model.intercepts is not None
    order = np.argsort(units, kind="stable")  # so that how the rows came in batches cannot matter
    cells, units = cells.take(order), units[order]
    count, axes = (
        int(units.max()) + 1,
        fitted.axes.T @ model.coordinates(model.coefficient_images()),
    )
    jackknife = without_each(cells, units, are_absorbed=are_absorbed).along(axes)
    step = max(_DRAWS_AT_ONCE // max(len(units), len(axes) ** 2), 8)
    sizes = [min(step, runs - start) for start in range(0, runs, step)]
    run = functools.partial(_some_runs, cells, units, are_absorbed, axes)
    generators = np.random.default_rng(seed).spawn(len(sizes))
    in_turn = in_threads if count * len(axes) >= _WORTH_A_THREAD else map
    moves = np.vstack(list(in_turn(run, zip(generators, sizes, strict=True))))
    z = t_multiplier(alpha, math.inf)
    found = [_limits(*columns, z) for columns in zip(moves.T, jackknife.T, strict=True)]
    errors, low, high = np.array(found).T
    if model.spec.cluster is not None:
        # With few or unequal clusters BCa limits are far too close, so they keep only their shape.
        jackknifed = np.sqrt(1 - 1 / count) * np.hypot.reduce(jackknife)
        stretch = t_multiplier(alpha, count - 1.0) / z * np.fmax(ratio(jackknifed, errors), 1)
        low, high = stretch * low, stretch * high
    table = result_table(
        {
            "term": model.spec.coefficient_names,
            "estimate": model.estimates,
            "std_error": errors,
            "conf_low": model.estimates + low,
            "conf_high": model.estimates + high,
        }
    )
    return Bootstrap(
        table, count, int(np.isnan(moves[:, ~np.isnan(errors)]).sum(axis=0).max(initial=0))
    )


def _cells(fitted: FittedRows, runs: int) -> CellSums:
    model = fitted.model
    require_count("runs", runs, _FEWEST_RUNS)
    if runs > MAX_RUNS:
        raise OptionError(f"runs is {runs:,}, and the limit is {MAX_RUNS:,}.")
    if model.std_errors == "hac":
        raise SlopewiseError(
            "Resampling rows supposes that they are independent, which ",
            model.error_option,
            " denies. Use the fit's own intervals, or give stretches of time as ",
            Option("cluster"),
            ".",
        )
    remedy = " Use ", Option("std_errors", "hc3"), ", which large data makes accurate."
    if model.spec.cluster is None and not fitted.dataset.table.is_local:
        raise SlopewiseError("Every row would have to leave the cluster to be resampled.", *remedy)
    size = len(fitted.axes)
    # Drawing a row costs as much as 32 products.
    if runs * ((model.covariance.clusters or model.n) * (32 + size**2) + 8 * size**3) > MAX_WORK:
        raise SlopewiseError(
            f"{runs:,} runs of so large a fit are past the limit of work. Ask for fewer.", *remedy
        )
    try:
        return cell_sums(fitted, has_squares=True)
    except TooManyProductsError as products:
        raise SlopewiseError(f"Resampling {products} would take over 1 GB.", *remedy) from None


def _some_runs(
    cells: CellSums,
    units: Integers,
    are_absorbed: bool,
    axes: Floats,
    job: tuple[np.random.Generator, int],
) -> Floats:
    """``[run, coefficient]``: how far each estimate moves."""
    (random, runs), count = job, int(units.max()) + 1
    times, step = np.empty((runs, count)), max(_DRAWS_IN_THE_CACHE // count, 1)
    starts = count * np.arange(step).repeat(count)
    narrow: Any = np.uint16 if count < 2**16 else np.uint32  # which is quicker to draw
    for some in np.split(times, range(step, runs, step)):
        draws = random.integers(0, count, some.size, narrow) + starts[: some.size]
        some[:] = np.bincount(draws, minlength=some.size).reshape(some.shape)
    times = times.take(units, axis=1) if are_absorbed else times
    return resampled(cells, times, are_absorbed=are_absorbed).along(axes)


def _limits(moves: Floats, jackknife: Floats, z: float) -> tuple[float, float, float]:
    """The standard error, and the limits about the estimate. NaN if it rests on one unit."""
    moves = moves[~np.isnan(moves)]
    if np.isnan(jackknife).any() or len(moves) < 2:
        return math.nan, math.nan, math.nan
    if not (unit := np.abs(moves).max()):
        return 0.0, 0.0, 0.0
    # A run that draws each row once moves nothing, but for rounding.
    below = np.mean(1 - np.sign((moves / unit).round(12))) / 2
    bias = special.ndtri(np.clip(below, 1 / len(moves), 1 - 1 / len(moves)))
    pulls = (jackknife.mean() - jackknife) / unit
    acceleration = np.nan_to_num(ratio((pulls**3).sum(), 6 * (pulls @ pulls) ** 1.5))
    ends = bias + np.array([-z, z])
    shares = special.ndtr(bias + ratio(ends, np.maximum(1 - acceleration * ends, 0.0)))
    low, high = np.quantile(moves, shares)
    return unit * (moves / unit).std(ddof=1), low, high
