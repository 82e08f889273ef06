"""A fit for each group, all at once."""

from typing import NamedTuple

import numpy as np

from slopewise.inference.records import ratio
from slopewise.numerics.arrays import Booleans, Floats, Integers
from slopewise.numerics.exact import double_double as dd
from slopewise.numerics.exact.limits import is_extreme, is_extreme_weight
from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.exact.project import read_off
from slopewise.numerics.exact.solve import Solution, solve
from slopewise.regression.model.least_squares import refine
from slopewise.sources.engines.threads import in_threads
from slopewise.spec.dataset import Dataset
from slopewise.spec.groups.by_key import Groups, summarise_groups
from slopewise.spec.spec import Spec, plain_spec

# What can keep a group from having a result. A group's status is a position among these.
STATUSES = (
    "ok",
    "infinite value or negative weight",
    "fewer than 3 rows",
    "beyond the limits of magnitude",
    "x is constant",
    "y is constant",  # which has a line, but no correlation
)
OK, IMPOSSIBLE, TOO_FEW, EXTREME, CONSTANT_X, CONSTANT_Y = range(len(STATUSES))
_GROUPS_AT_ONCE = 2**14


class GroupLines(NamedTuple):
    """Arrays over the groups, NaN where a group has no line."""

    intercept: Floats
    intercept_std_error: Floats
    slope: Floats
    slope_std_error: Floats
    r_squared: Floats
    sigma: Floats
    status: Integers
    """Each group's position in ``STATUSES``."""


class GroupFigures(NamedTuple):
    """The same for any model. The first two are ``[group, coefficient]``."""

    estimates: Floats
    errors: Floats
    r_squared: Floats
    sigma: Floats
    status: Integers


class Absences(NamedTuple):
    """What each group loses by lacking some level of a category."""

    set_aside: Floats
    """How many columns, each of which leaves a degree of freedom for error."""
    are_unknown: Booleans
    """``[group, coefficient]``. Without the reference level, the others have no coefficients."""


def line_figures(moments: Moments, solution: Solution) -> GroupLines:
    estimates, errors, *rest = group_figures(plain_spec(("x",), "y"), moments, solution, 2)
    return GroupLines._make([estimates[:, 0], errors[:, 0], estimates[:, 1], errors[:, 1], *rest])


def group_figures(
    spec: Spec, moments: Moments, solution: Solution, count: int | Floats
) -> GroupFigures:
    """What a single fit of ``count`` coefficients gives, by the same steps, for every group."""
    status = statuses(moments, solution, count)
    estimates, unit_errors = read_off(solution, _coefficient_images(spec, solution))
    known = np.where(status == OK, 1.0, np.nan)
    with np.errstate(all="ignore"):
        sigma = known * np.sqrt(solution.sse / (moments.n - count))
        r_squared = known * (ratio(solution.ssr, solution.ssto) if spec.intercept else np.nan)
        errors = sigma[:, None] * unit_errors
        return GroupFigures(known[:, None] * estimates, errors, r_squared, sigma, status)


def _coefficient_images(spec: Spec, solution: Solution) -> Floats:
    if (vectors := spec.coefficient_vectors()) is None:
        return solution.transform[..., not spec.intercept : -1]
    images = dd.ZERO
    for j, multiples in enumerate(zip(*vectors, strict=True)):
        column = solution.transform[:, 0, :, j, None], solution.transform[:, 1, :, j, None]
        high, low = np.array(list(map(dd.from_fraction, multiples))).T
        with np.errstate(all="ignore"):
            images = dd.add(images, dd.multiply(column, (high, low)))
    return np.stack(images, axis=1)


def statuses(moments: Moments, solution: Solution, coefficients: int | Floats = 2) -> Integers:
    """Why each group has no fit, or ``OK``."""
    with np.errstate(all="ignore"):
        weight = moments.total_weight / moments.n
        sizes = np.maximum(moments.greatest, -moments.least)
        extreme = is_extreme_weight(weight) | is_extreme(sizes, weight[:, None]).any(axis=1)
    faults = {
        IMPOSSIBLE: np.isnan(moments.total_weight),
        TOO_FEW: moments.n <= coefficients,
        EXTREME: extreme | (np.isnan(solution.sse) & (solution.dependent == 0)),
        CONSTANT_X: solution.dependent > 0,
    }
    return np.select(list(faults.values()), list(faults), OK)


def solve_groups(dataset: Dataset) -> tuple[Groups, Solution]:
    groups, solution = _solved(dataset)
    refine(dataset, groups.moments, solution, groups.keys)
    return groups, solution


def solve_despite_absent_levels(dataset: Dataset) -> tuple[Groups, Solution, Absences]:
    """Set aside each column of a category that a group cannot estimate, and solve the rest."""
    spec, (groups, solution) = dataset.spec, _solved(dataset)
    moments = groups.moments
    has_levels = np.array([False, *(bool(t.categories) for t in spec.terms for _ in t.columns)])
    absences = Absences(np.zeros(moments.groups), np.zeros((moments.groups, len(has_levels)), bool))
    while (stuck := np.flatnonzero(has_levels[solution.dependent])).size:
        columns = solution.dependent[stuck]
        lengths = np.sqrt(np.diagonal(moments.sums[stuck, 0], axis1=1, axis2=2))[:, :-1]
        shares = np.abs(solution.transform[stuck, 0, columns, :-1]) * lengths
        absences.are_unknown[stuck] |= shares > 1e-9 * shares.max(axis=1, keepdims=True)
        absences.are_unknown[stuck, columns] = True
        absences.set_aside[stuck] += 1
        moments.isolate(stuck, columns)
        again = solve(moments.take(stuck), intercept=spec.intercept)
        for field, part in zip(solution, again, strict=True):
            field[stuck] = part
    refine(dataset, moments, solution, groups.keys)
    return (
        groups,
        solution,
        absences._replace(are_unknown=absences.are_unknown[:, not spec.intercept :]),
    )


def _solved(dataset: Dataset) -> tuple[Groups, Solution]:
    groups = summarise_groups(dataset, dataset.spec.by)
    moments, solution = groups.moments, Solution.empty(groups.moments)

    def solve_part(part: slice) -> None:
        solve(moments.take(part), intercept=dataset.spec.intercept, into=solution.take(part))

    list(in_threads(solve_part, shares_of(moments)))
    return groups, solution


def shares_of(moments: Moments) -> list[slice]:
    """The groups in shares that are each worth a thread."""
    starts = range(0, max(len(moments.n), 1), _GROUPS_AT_ONCE)
    return [slice(start, start + _GROUPS_AT_ONCE) for start in starts]
