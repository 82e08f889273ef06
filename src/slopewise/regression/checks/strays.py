"""Find the rows that do not belong, even where several hide each other."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from scipy import special

from slopewise.errors import SlopewiseError
from slopewise.inference.records import Test, general_linear_test
from slopewise.regression.checks import verdicts
from slopewise.regression.checks.evidence import Evidence
from slopewise.regression.checks.outliers import ExtremeRow
from slopewise.regression.checks.verdicts import FALLBACK_ALPHA, FEWEST_DF, Check
from slopewise.regression.model.influence import high_leverage
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows

STANDS_ALONE = 3.0  # how far stray rows must lead the next to be more than a tail
_ROUNDS = 3


class Strays(NamedTuple):
    outliers: Check
    influence: Check

    trimmed: FittedRows | None
    """The fit without the rows of either concern, if there is one and it can be made."""

    seen: Evidence
    """The evidence of that fit, unless it is perfect; or else that of the whole."""


def find_strays(fitted: FittedRows, look: Callable[[FittedRows], Evidence]) -> Strays:
    seen = look(fitted)
    outliers, influence = verdicts.outliers(seen), verdicts.influence(seen)
    outliers = _outlying_block(seen) or outliers
    influence = influence if influence.concern else _distant_block(seen) or influence
    trimmed = None
    for remaining in reversed(range(_ROUNDS)):
        rows = {row for check in (outliers, influence) if check.concern for row in check.rows}
        if (refit := without(fitted, rows)) is None:
            break
        trimmed = refit
        if trimmed.model.is_perfect:
            break
        seen = look(trimmed)
        # A gross outlier inflates s, and so hides a lesser one.
        more = _outlying_block(seen) or verdicts.outliers(seen)
        if not (remaining and more.concern and more.effect >= STANDS_ALONE):
            break
        known = outliers.rows if outliers.concern else ()
        outliers = (outliers if known else more)._replace(
            rows=known + more.rows, effect=more.effect
        )
    return Strays(outliers, influence, trimmed, seen)


def without(fitted: FittedRows, rows: Iterable[int]) -> FittedRows | None:
    if not (left_out := tuple(rows)):
        return None
    dataset = fitted.dataset
    try:
        return FittedRows.of(replace(dataset, left_out=dataset.left_out + left_out))
    except SlopewiseError:  # the rest of the rows do not determine the model
        return None


def _outlying_block(seen: Evidence) -> Check | None:
    """Several rows far beyond the rest, tested together with Bonferroni's allowance."""
    model, ranked = seen.model, seen.extremes.by_residual
    block, lead = _leaders(model, ranked, [abs(row.deleted) for row in ranked])
    if (test := _mean_shift(seen.fitted, block)) is None:
        return None
    log_sets = -math.log1p(model.n) - special.betaln(model.n - len(block) + 1, len(block) + 1)
    p_value = math.exp(min(math.log(test.p_value) + log_sets, 0)) if test.p_value else 0.0
    if p_value > FALLBACK_ALPHA or not verdicts.outliers_matter(model, block):
        return None
    rows = tuple(row.position for row in block)
    method = "Bonferroni test of several outliers"
    return Check("outliers", "concern", method, test.statistic, p_value, lead, rows)


def _distant_block(seen: Evidence) -> Check | None:
    """Several rows far out in x, which the fit of the others misses."""
    model, ranked = seen.model, seen.extremes.by_leverage
    block, _ = _leaders(model, ranked, [row.leverage for row in ranked])
    if not block or block[-1].leverage <= high_leverage(model):
        return None
    test = _mean_shift(seen.fitted, block)
    if test is None or test.p_value > FALLBACK_ALPHA:
        return None
    rows, leverage = tuple(row.position for row in block), block[-1].leverage
    return Check("influence", "concern", test.method, test.statistic, test.p_value, leverage, rows)


def _leaders(
    model: Model, ranked: list[ExtremeRow], sizes: list[float]
) -> tuple[list[ExtremeRow], float]:
    """Two or more rows that lead the rest by a wide gap, and the width of the gap."""
    most = min(len(sizes) - 1, model.n // 4, model.df_error - FEWEST_DF)
    for count in range(most, 1, -1):
        if sizes[count - 1] > STANDS_ALONE * sizes[count]:
            return ranked[:count], sizes[count - 1] / sizes[count] if sizes[count] else math.inf
    return [], 1.0


def _mean_shift(fitted: FittedRows, block: list[ExtremeRow]) -> Test | None:
    """The F test of giving each of these rows a mean of its own."""
    others = without(fitted, (row.position for row in block))
    if others is None:
        return None
    rest = others.model
    extra = max(fitted.model.sse - rest.sse, 0.0)
    return general_linear_test(extra, len(block), rest.sse, rest.df_error, "test of distant rows")
