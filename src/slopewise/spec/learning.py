"""What a Spec learns from the rows before they are summed: ranges, levels and centres."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from slopewise.advice import Option
from slopewise.errors import SlopewiseError
from slopewise.numerics.binning import Range, spanning
from slopewise.numerics.exact.accumulate import moments_of
from slopewise.numerics.exact.limits import is_usable
from slopewise.numerics.exact.moments import Moments
from slopewise.sources.batch import Batch, Reducer
from slopewise.sources.labels import are_blank, tidied, warn_of_case
from slopewise.sources.source import Table
from slopewise.spec.formulas.expressions import (
    STATEFUL,
    Expression,
    Operation,
    columns_in,
    evaluate,
    exact_values,
)
from slopewise.spec.spec import MAX_TERMS
from slopewise.spec.weights import InverseX


class TooManyLevelsError(SlopewiseError):
    """A refusal of a column as a category."""


class Coverage(NamedTuple):
    """The values that the columns take in the rows that a fit uses."""

    ranges: dict[str, Range]
    levels: dict[str, pl.Series]
    n: int
    totals: dict[str, float]

    @property
    def means(self) -> dict[str, float]:
        return {name: total / max(self.n, 1) for name, total in self.totals.items()}

    def merge(self, other: "Coverage") -> "Coverage":
        return Coverage(
            {name: spanning(ends, other.ranges[name]) for name, ends in self.ranges.items()},
            {name: _union(found, other.levels[name]) for name, found in self.levels.items()},
            self.n + other.n,
            {name: total + other.totals[name] for name, total in self.totals.items()},
        )


def coverage(
    table: Table,
    numbers: Sequence[str],
    categories: Sequence[str],
    weights: str | InverseX | None,
    keys: Sequence[str] = (),
) -> Coverage:
    """One pass for the range of each of these columns, and the sorted levels of each category.

    Only rows that have all of them count, and the labels ``keys`` too.
    """
    summarise = partial(_coverage, numbers, categories, weights, keys)
    seen = table.reduce(Reducer(summarise, Coverage.merge))
    return seen._replace(levels={n: found.sort().alias(n) for n, found in seen.levels.items()})


def with_centres(
    table: Table, expression: Expression, known: dict[Expression, Expression]
) -> Expression:
    """Give each center() and scale() its mean and divisor, over all of its values as in R.

    Each takes a pass, unless it is ``known`` from another term.
    """
    if not isinstance(expression, Operation):
        return expression
    if expression not in known:
        name, arguments = expression.name, [with_centres(table, a, known) for a in expression[1]]
        if name in STATEFUL:
            moments = table.reduce(Reducer(partial(_moments, arguments[0]), Moments.merge))
            sd = math.sqrt(moments.ss_x[0] / max(moments.n[0] - 1, 1)) or 1.0
            arguments += [float(moments.mean_x[0]), sd if name == "scale" else 1.0]
        known[expression] = Operation(name, tuple(arguments))
    return known[expression]


def _coverage(
    numbers: Sequence[str],
    categories: Sequence[str],
    weights: str | InverseX | None,
    keys: Sequence[str],
    batch: Batch,
) -> Coverage:
    values = {name: batch.numbers[name].floats() for name in numbers}
    present = [~np.isnan(column) for column in values.values()]
    present += [~are_blank(batch.labels[name]) for name in (*categories, *keys)]
    weight = batch.numbers[weights].floats() if isinstance(weights, str) else 1.0
    used = is_usable(np.logical_and.reduce(present), weight)
    labels = {name: batch.labels[name] for name in categories}
    if not used.all():
        values = {name: column[used] for name, column in values.items()}
        labels = {name: column.filter(used) for name, column in labels.items()}
    with np.errstate(all="ignore"):  # An infinite value is refused later, with its row.
        totals = {name: float(column.sum()) for name, column in values.items()}
    return Coverage(
        {
            n: (float(v.min(initial=math.inf)), float(v.max(initial=-math.inf)))
            for n, v in values.items()
        },
        {name: _distinct(tidied(column.unique()).alias(name)) for name, column in labels.items()},
        int(used.sum()),
        totals,
    )


def _union(left: pl.Series, right: pl.Series) -> pl.Series:
    """The type of an empty side says nothing, and may differ."""
    if not (len(left) and len(right)):
        return max(left, right, key=len)
    return _distinct(pl.concat([left, right]))


def _distinct(labels: pl.Series) -> pl.Series:
    distinct = labels.unique()
    if len(distinct) > MAX_TERMS:
        raise TooManyLevelsError(
            f"{labels.name!r} has more than {MAX_TERMS:,} levels, the limit for a category. "
            "For an intercept in each, leave it out of the terms and give ",
            Option("absorb", labels.name),
            ". For a line in each, use fit_groups or compare_lines.",
        )
    return distinct


def _moments(expression: Expression, batch: Batch) -> Moments:
    columns = exact_values({name: batch.numbers[name] for name in columns_in(expression)})
    values = evaluate(expression, columns, batch.size)[0]
    return moments_of(values[None, np.isfinite(values)]) or Moments.empty(1)


def require_comparable(levels: Mapping[str, pl.Series]) -> None:
    for name, found in levels.items():
        warn_of_case(found)
        if len(found) < 2:
            raise SlopewiseError(
                f"{name!r} has {'one level' if len(found) else 'no level'} in the complete rows, "
                "so there is nothing to compare. Leave it out."
            )
