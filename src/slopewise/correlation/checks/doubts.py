"""What misleads about Pearson's r: heavy tails, a curve, a few rows that make it, and drift."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from slopewise.correlation.checks.jackknife import jackknife_std_error
from slopewise.correlation.coefficients.pair import Pair, measure
from slopewise.correlation.coefficients.pearson import Pearson
from slopewise.errors import SlopewiseError
from slopewise.regression.checks import verdicts
from slopewise.regression.checks.assess import Assessment, assess
from slopewise.regression.checks.independence import neighbours
from slopewise.regression.checks.normality import Shape
from slopewise.regression.checks.sample import Sample
from slopewise.regression.checks.verdicts import Check
from slopewise.regression.model.influence import worst_first
from slopewise.regression.model.residuals import FittedRows, Residuals
from slopewise.spec.block import Block
from slopewise.spec.spec import plain_spec

_FEWEST_ROWS = 8
_MOST_ROWS = 5
# Rows make r if they are so many robust standard deviations out, and move r at least so far.
_FAR, _LEAST_CHANGE = 4.0, 0.15
# Without a heavy tail, the jackknife's error must be so many times Fisher's, beside chance.
_UNDERSTATED = 1.15
# The product of two autocorrelations at which r varies 1.5 times as much as in independent pairs.
_LEAST_DRIFT = 0.2


class Doubts(NamedTuple):
    fitted: FittedRows
    heavy: dict[str, float]
    """The p-value of normality of each column whose tails are too heavy."""
    needs_jackknife: bool
    """Whether r varies more than it would for normal pairs."""
    curve: Check
    rows: list[int]
    """The few rows that make r, if there are such."""
    r_without: float
    drift: Check | None
    """The correlation of neighbouring residuals, if both columns are series that drift."""


def doubts_of(pair: Pair) -> Doubts | None:
    """None if there is nothing to check: too few rows, a constant column or an exact line."""
    association = pair.association
    if pair.constant or association.n < _FEWEST_ROWS or (fitted := line_of(pair)).model.is_perfect:
        return None
    assessment, n, z = assess(fitted), association.n, association.z
    curve = assessment.checks[0]
    assert assessment.sample is not None
    heavy = {}
    for name, shape in zip(pair.names, _shapes(fitted), strict=True):
        p_value = shape.test().p_value
        is_heavy = shape.excess_kurtosis >= verdicts.EXCESS_KURTOSIS or abs(shape.skewness) >= 1
        if is_heavy and p_value <= verdicts.ALPHA:
            heavy[name] = p_value
    widening = jackknife_std_error(fitted, z) * math.sqrt(n - 3)
    needs_jackknife = not widening <= (1 if heavy else _UNDERSTATED + 3 / math.sqrt(n))
    far, influence = _far_rows(fitted, assessment.sample), assessment.checks[-1]
    pinned = [influence.rows[0]] if influence.detail == "leverage" else []
    rows, r_without = _deciding_rows(pair, [far, far[:1], assessment.doubtful_rows, pinned])
    return Doubts(fitted, heavy, needs_jackknife, curve, rows, r_without, _drift(assessment))


def line_of(pair: Pair) -> FittedRows:
    """The regression of y on x, whose residuals say how r depends on each row."""
    if pair.dataset is None:
        raise SlopewiseError(
            "The rows are needed for this, and the correlation is from summary figures. "
            "Use sw.correlate on the data."
        )
    fitted = FittedRows.of(pair.dataset)
    pair.require_same(Pair(Pearson.of(fitted.model.moments, fitted.model.solution)))
    return fitted


def _drift(assessment: Assessment) -> Check | None:
    """Sorting by one column makes its residuals drift too, but never those of the other."""
    if assessment.drift < _LEAST_DRIFT:
        return None
    dataset = assessment.fitted.dataset
    swapped = plain_spec((dataset.spec.response,), dataset.spec.variables[0])
    reverse = FittedRows.of(replace(dataset, spec=swapped))
    found = neighbours(reverse)
    is_mutual = found.autocorrelation * found.smoothness(reverse.model) >= _LEAST_DRIFT
    return assessment.checks[3] if is_mutual else None


def _shapes(fitted: FittedRows) -> list[Shape]:
    moments, n = fitted.model.moments, fitted.model.n

    def of_columns(rows: Residuals) -> list[Shape]:
        y = (rows.observed - moments.mean_y.item()) / math.sqrt(moments.ss_y.item())
        return [Shape.of_values(values * math.sqrt(n), n) for values in (rows.coordinates[1], y)]

    return fitted.reduce(of_columns, lambda left, right: list(map(Shape.merge, left, right)))


def _far_rows(fitted: FittedRows, sample: Sample) -> list[int]:
    """The rows that are far out in either column, furthest first."""
    centres = np.median(sample.matrix, axis=1, keepdims=True)
    distances = np.abs(sample.matrix - centres)
    spreads = np.quantile(distances, 0.75, axis=1, keepdims=True) / 1.15  # the SD, if normal
    spreads[spreads == 0] = math.inf

    def furthest(block: Block) -> list[tuple[float, int]]:
        out = (np.abs(block.high - centres) / spreads).max(axis=0)
        worst = worst_first(out, _MOST_ROWS)
        return [(-out[i], int(block.positions[i])) for i in worst if out[i] > _FAR]

    found = fitted.dataset.reduce(furthest, lambda left, right: sorted(left + right)[:_MOST_ROWS])
    return [row for _, row in found]


def _deciding_rows(pair: Pair, choices: list[list[int]]) -> tuple[list[int], float]:
    """The choice of rows without which r changes most, if that is by more than chance would."""
    assert pair.dataset is not None
    association, least = pair.association, _LEAST_CHANGE
    best: tuple[list[int], float] = [], math.nan
    for rows in choices:
        if not 0 < len(rows) <= min(2 * _MOST_ROWS, association.n // 4):
            continue
        others = measure(replace(pair.dataset, left_out=tuple(sorted(rows))), "pearson").association
        if math.isnan(others.estimate):  # A column is constant without them.
            return rows, math.nan
        change = abs(others.estimate - association.estimate)
        if change > least and abs(others.z - association.z) > 1.5 / math.sqrt(association.n - 3):
            least, best = change, (rows, others.estimate)
    return best
