"""Fit a model to a dataset, or say why it cannot be done."""

import operator

import numpy as np

from slopewise.errors import SlopewiseError, listed
from slopewise.numerics.arrays import Floats
from slopewise.numerics.exact.moments import ROWS, Moments
from slopewise.numerics.exact.refine import squared_residuals
from slopewise.numerics.exact.solve import (
    IS_INEXACT,
    Solution,
    solve,
)
from slopewise.regression.model.model import Model
from slopewise.sources.batch import Batch, Reducer
from slopewise.sources.column import DOUBLE_PRECISION
from slopewise.spec.dataset import Dataset, Summary
from slopewise.spec.points import from_days
from slopewise.spec.spec import Design, PolynomialDesign

# Squares of values within these limits stay inside the range of double-double, with room to spare.
LARGEST, SMALLEST = 1e120, 1e-120
LARGEST_WEIGHT, SMALLEST_WEIGHT = 1e100, 1e-100


def least_squares(dataset: Dataset) -> Model:
    design, summary = dataset.design, dataset.summary()
    if not (design.terms or design.intercept):
        raise SlopewiseError("There is nothing to fit. Give a predictor, or keep the intercept.")
    require_enough_rows(summary.moments, len(design.terms) + design.intercept)
    solution = solve_dataset(dataset, summary)
    if solution.dependent[0]:
        raise SlopewiseError(_dependency(design, summary, solution))
    clocks = summary.clocks[: len(design.variables) + 1]
    return Model(design, summary.moments, solution, dataset, clocks)


def solve_dataset(dataset: Dataset, summary: Summary) -> Solution:
    """Solve, and recompute from the residuals an SSE that cancellation has left few digits of."""
    require_magnitudes(summary.moments, dataset.design)
    precision = np.array(summary.precision)
    solution = solve(summary.moments, precision, intercept=dataset.design.intercept)
    if solution.figures.item(IS_INEXACT) == 1:

        def squares(batch: Batch) -> Floats:
            group = np.zeros(batch.size, np.int64)
            return squared_residuals(
                summary.moments, solution, group, *dataset.unchecked(batch)[:3]
            )

        solution.replace_sse(np.arange(1), dataset.table.reduce(Reducer(squares, operator.add)))
    return solution


def require_enough_rows(moments: Moments, coefficients: int) -> None:
    n = int(moments.tallies.item(ROWS))
    if n <= coefficients:
        dropped = int(moments.n_dropped[0])
        after = f" (after dropping {dropped:,} with a missing value or zero weight)" * (dropped > 0)
        rows = "pairs" if moments.limits.shape[2] == coefficients == 2 else "rows"
        raise SlopewiseError(
            f"n = {n}{after} leaves no residual degrees of freedom: "
            f"at least {coefficients + 1} complete {rows} are needed."
        )


def require_magnitudes(moments: Moments, design: Design) -> None:
    weight = moments.sums.item(0) / moments.tallies.item(0)
    if not SMALLEST_WEIGHT <= weight <= LARGEST_WEIGHT:
        raise SlopewiseError(
            f"The weights are beyond the limits of magnitude, {SMALLEST_WEIGHT:g} to "
            f"{LARGEST_WEIGHT:g}. Scale them: only their ratios affect the estimates."
        )
    root = weight**0.5
    smallest, largest = (SMALLEST / root, LARGEST) if root < 1 else (SMALLEST, LARGEST / root)
    for j, (least, greatest) in enumerate(zip(*moments.limits.tolist()[0], strict=True)):
        size = greatest if greatest > -least else -least
        if size > largest or 0 < size < smallest:
            name = (*design.terms, design.response)[j]
            raise SlopewiseError(
                f"{name!r} reaches {size:.3g}, which{' once weighted' * (weight != 1)} is beyond "
                f"the limits of magnitude, {SMALLEST:g} to {LARGEST:g}. Measure it in other units."
            )


def _dependency(design: Design, summary: Summary, solution: Solution) -> str:
    """Say which term cannot be estimated, and why."""
    moments, j = summary.moments, int(solution.dependent[0])
    term = design.terms[j - 1]
    if moments.product(j, j)[0] == 0 and (design.intercept or moments.mean(j)[0] == 0):
        value = moments.limits[0, 0, j - 1 : j]
        if isinstance(design, PolynomialDesign) and design.limits is not None:
            value = design.limits[0]
        clock = summary.clocks[design.variables.index(term)] if term in design.variables else None
        shown = f"{value[0]:.15g}" if clock is None else from_days(term, value, clock)[0]
        also = f", and so is {design.response!r}" if moments.sums[0, 0, -1, -1] == 0 else ""
        return (
            f"{term!r} is constant (all {int(moments.n[0]):,} rows equal {shown}){also}, so it "
            "has no slope. Leave it out, or add rows where it takes other values."
        )
    if isinstance(design, PolynomialDesign):
        return (
            f"{term!r} is collinear with the lower powers: {design.variables[0]!r} has too few "
            f"well-separated values for degree {len(design.terms)}. Use degree={j - 1} or less."
        )
    lengths = np.diagonal(moments.sums[0, 0])[1:j]
    if not design.intercept:
        lengths = lengths + moments.total_weight * [moments.mean(i)[0] ** 2 for i in range(1, j)]
    shares = np.abs(solution.transform[0, 0, j, 1:j]) * np.sqrt(lengths)
    negligible = max(*summary.precision, DOUBLE_PRECISION) ** 0.5 * shares.max(initial=0)
    others = [design.terms[i] for i in np.flatnonzero(shares > negligible)]
    return (
        f"{term!r} is collinear with {listed(others)}: to within rounding it can be computed from "
        f"{'it' if len(others) == 1 else 'them'}, so their effects cannot be told apart. "
        "Leave one of them out."
    )
