"""Fit a model to a dataset, or say why it cannot be done."""

import math
import operator
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from slopewise.advice import Option
from slopewise.errors import SlopewiseError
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
from slopewise.numerics.groups.level_means import LevelMeans
from slopewise.numerics.groups.sums import CodedRows, moments_by_group
from slopewise.regression.model.dependencies import dependency, fault_of_categories
from slopewise.regression.model.model import CLASSICAL, Intercepts, Model
from slopewise.regression.model.small_rows import with_real_errors
from slopewise.spec.dataset import Dataset
from slopewise.spec.groups.by_key import reduce_in_groups, summarise_groups
from slopewise.spec.spec import Spec


def least_squares(dataset: Dataset) -> Model:
    if dataset.spec.absorb is not None:
        return _absorbing(dataset)
    spec, (moments, gaps) = dataset.spec, dataset.first_pass()
    if gaps:
        require_enough_rows(moments, len(spec.coefficient_names), gaps)
    try:
        solution = solved(spec, moments)
    except SlopewiseError as refusal:
        raise fault_of_categories(dataset, moments) or refusal from None
    refine(dataset, moments, solution)
    return Model(spec, moments, solution, gaps=gaps, left_out=dataset.left_out)


def by_level(dataset: Dataset) -> tuple[Moments, Intercepts, Moments]:
    """One pass: the Moments of all the rows, the absorbed levels, and the Moments of each."""
    keys, each = summarise_groups(dataset, [str(dataset.spec.absorb)])
    moments = each.pooled()
    if np.isnan(each.total_weight).any():
        dataset.moments()  # which refuses, and names the row
    if len(present := np.flatnonzero(each.n)) < len(keys):
        keys, each = keys[present], each.take(present)
    with np.errstate(all="ignore"):
        means = LevelMeans.of(each)
    return moments, Intercepts(keys.to_series(), means, each.within().moved_to(moments)), each


def _absorbing(dataset: Dataset) -> Model:
    spec, (moments, intercepts, each) = dataset.spec, by_level(dataset)
    if not spec.columns:
        raise SlopewiseError(Option("absorb"), " needs a predictor. Give ", Option("x"), ".")
    gaps = dataset.first_pass()[1] if moments.n_dropped.item() else {}
    require_enough_rows(moments, len(spec.columns) + max(each.groups, 1), gaps)
    try:
        solution = solved(spec, intercepts.within)
    except SlopewiseError as refusal:
        raise fault_of_categories(dataset, moments) or refusal from None
    if solution.has_inexact_group:  # as in refine, but about each level's means
        levels = each, solution.take(np.zeros(each.groups, np.int64)), intercepts.keys.to_frame()
        solution.replace_sse(np.arange(1), residual_squares(dataset, *levels).sum(keepdims=True))
        if solution.looks_perfect.item() and with_real_errors(dataset, *levels).any():
            solution.deny_perfection(np.arange(1))
            require_resolved(spec, moments, solution)
    return Model(spec, moments, solution, CLASSICAL, gaps, dataset.left_out, intercepts)


def solved(spec: Spec, moments: Moments) -> Solution:
    """Solve one group's Moments, or refuse."""
    if not spec.coefficient_names:
        raise SlopewiseError("There is nothing to fit. Give a predictor, or keep the intercept.")
    require_enough_rows(moments, len(spec.coefficient_names))
    require_magnitudes(moments, (*spec.columns, spec.response))
    solution = solve(moments, intercept=spec.intercept)
    if solution.dependent.item():
        raise dependency(spec, moments, solution)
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
