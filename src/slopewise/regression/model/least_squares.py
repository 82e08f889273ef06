"""Fit a model to a dataset, or say why it cannot be done."""

import math
import operator
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from slopewise.advice import Option
from slopewise.errors import SlopewiseError, listed
from slopewise.numerics.arrays import NO_MATRIX, Floats, Integers
from slopewise.numerics.exact.limits import (
    LARGEST,
    LARGEST_WEIGHT,
    SMALLEST,
    SMALLEST_WEIGHT,
    is_extreme,
    is_extreme_weight,
)
from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.exact.refine import residuals_in_groups
from slopewise.numerics.exact.solve import Solution, solve
from slopewise.numerics.groups.sums import CodedRows, moments_by_group
from slopewise.regression.model.model import Model
from slopewise.regression.model.small_rows import with_real_errors
from slopewise.sources.cells.series import from_days
from slopewise.sources.column import DOUBLE_PRECISION
from slopewise.spec.dataset import Dataset
from slopewise.spec.groups.by_key import reduce_in_groups
from slopewise.spec.spec import Spec


def least_squares(dataset: Dataset) -> Model:
    spec, (moments, gaps) = dataset.spec, dataset.first_pass()
    if gaps:
        require_enough_rows(moments, len(spec.coefficient_names), gaps)
    solution = solved(spec, moments)
    refine(dataset, moments, solution)
    return Model(spec, moments, solution, gaps=gaps, left_out=dataset.left_out)


def solved(spec: Spec, moments: Moments) -> Solution:
    """Solve one group's Moments, or refuse."""
    if not spec.coefficient_names:
        raise SlopewiseError("There is nothing to fit. Give a predictor, or keep the intercept.")
    require_enough_rows(moments, len(spec.coefficient_names))
    require_magnitudes(moments, (*spec.columns, spec.response))
    solution = solve(moments, intercept=spec.intercept)
    if solution.dependent.item():
        raise _dependency(spec, moments, solution)
    return solution


def refine(
    dataset: Dataset, moments: Moments, solution: Solution, keys: pl.DataFrame | None = None
) -> None:
    """Sum SSE from the residuals in any group where cancellation has left it few digits.

    That takes a second pass, but only for a fit that is perfect to about 8 digits. ``keys`` names
    the groups, if there are several.
    """
    if not solution.has_inexact_group:
        return
    has_error_df = moments.n > len(dataset.spec.coefficient_names)
    if (groups := np.flatnonzero(solution.is_inexact & has_error_df)).size:
        some = _of_groups(groups, moments, solution, keys)
        solution.replace_sse(groups, residual_squares(dataset, *some))
    if (groups := np.flatnonzero(solution.looks_perfect & has_error_df)).size:
        some = _of_groups(groups, moments, solution, keys)
        solution.deny_perfection(groups[with_real_errors(dataset, *some)])
        if keys is None:
            require_resolved(dataset.spec, moments, solution)


def require_resolved(spec: Spec, moments: Moments, solution: Solution) -> None:
    if math.isnan(solution.sse.item()) and not solution.dependent.item():
        size = max(moments.greatest[0, -1], moments.least[0, -1], key=abs)
        raise SlopewiseError(
            f"{spec.response!r} reaches {size:.3g}, so far beyond its smaller values that their "
            "errors are lost in 31 digits. If that is a code for a missing value, make it "
            "missing. Otherwise fit logarithms, or the small rows alone."
        )


def _of_groups(
    groups: Integers, moments: Moments, solution: Solution, keys: pl.DataFrame | None
) -> tuple[Moments, Solution, pl.DataFrame | None]:
    return moments.take(groups), solution.take(groups), None if keys is None else keys[groups]


def residual_squares(
    dataset: Dataset, moments: Moments, solution: Solution, keys: pl.DataFrame | None = None
) -> Floats:
    """Σwe² over the dataset's rows in each group, about that group's solution."""

    def squares(rows: CodedRows) -> Floats:
        residuals = residuals_in_groups(
            moments, solution, rows.codes, np.asarray(rows.high), rows.low
        )
        rows = rows._replace(high=residuals[None], low=NO_MATRIX)
        found = moments_by_group(rows, range(moments.groups))
        return found.ss_y + found.total_weight * found.mean_y**2

    sums: Floats = reduce_in_groups(dataset, keys, squares, operator.add)
    return sums


def require_enough_rows(
    moments: Moments, coefficients: int, gaps: Mapping[str, int] | None = None
) -> None:
    n = int(moments.n.item())
    if n > coefficients:
        return
    dropped = int(moments.n_dropped.item())
    after = f" (after dropping {dropped:,} with a missing value or zero weight)" if dropped else ""
    counts = ", ".join(f"{name!r} in {count:,}" for name, count in (gaps or {}).items())
    lacking = f" Missing: {counts}." if counts else ""
    rows = "pairs" if moments.columns == coefficients == 2 else "rows"
    raise SlopewiseError(
        f"n = {n}{after} leaves no residual degrees of freedom: "
        f"at least {coefficients + 1} complete {rows} are needed.{lacking}"
    )


def require_magnitudes(moments: Moments, names: Sequence[str]) -> None:
    weight = moments.total_weight.item() / moments.n.item()
    if is_extreme_weight(weight) or math.isnan(weight):
        raise SlopewiseError(
            f"The weights are beyond the limits of magnitude, {SMALLEST_WEIGHT:g} to "
            f"{LARGEST_WEIGHT:g}. Scale them: only their ratios affect the estimates."
        )
    for name, least, greatest in zip(names, *moments.limits[0].tolist(), strict=True):
        if is_extreme(size := max(greatest, -least), weight):
            which = "which" if weight == 1 else "which once weighted"
            raise SlopewiseError(
                f"{name!r} reaches {size:.3g}, {which} is beyond the limits of magnitude, "
                f"{SMALLEST:g} to {LARGEST:g}. Measure it in other units."
            )


def _dependency(spec: Spec, moments: Moments, solution: Solution) -> SlopewiseError:
    """Say which column of the model cannot be estimated, and why."""
    j = int(solution.dependent[0])
    name = spec.columns[j - 1]
    if moments.product(j, j)[0] == 0 and (spec.intercept or moments.mean(j)[0] == 0):
        value = spec.ranges[spec.variables[0]][0] if spec.powers else moments.least.item(j - 1)
        clock = spec.clocks.get(name)
        shown = f"{value:.15g}" if clock is None else from_days(name, np.array([value]), clock)[0]
        also = f", and so is {spec.response!r}" if moments.ss_y[0] == 0 else ""
        return SlopewiseError(
            f"{name!r} is constant (all {int(moments.n[0]):,} rows equal {shown}){also}, so it "
            "has no slope. Leave it out, or add rows where it takes other values."
        )
    if spec.powers is not None:
        return SlopewiseError(
            f"{name!r} is collinear with the lower powers: {spec.variables[0]!r} has too few "
            f"well-separated values for degree {len(spec.terms)}. Use ",
            Option("degree", j - 1),
            " or less.",
        )
    earlier = range(1, j)
    squares = np.array([moments.product(i, i).item() for i in earlier])
    if not spec.intercept:
        squares = squares + moments.total_weight * [moments.mean(i).item() ** 2 for i in earlier]
    shares = np.abs(solution.recipes[j, 1:j]) * np.sqrt(squares)
    negligible = max(*moments.precision, DOUBLE_PRECISION) ** 0.5 * shares.max(initial=0)
    others = [spec.columns[i] for i in np.flatnonzero(shares > negligible)]
    return SlopewiseError(
        f"{name!r} is collinear with {listed(others)}: to within rounding it can be computed from "
        f"{'it' if len(others) == 1 else 'them'}, so their effects cannot be told apart. "
        "Leave one of them out."
    )
