"""From one test to one verdict.

A concern needs both a small p-value and an effect that matters. The levels add up to about 10%,
and the tests overlap, so false alarms are rarer than that.
"""

import dataclasses
import itertools
import math
from typing import Literal, NamedTuple

from slopewise.inference.records import Estimate, Test, chi_squared_test
from slopewise.regression.checks import normality
from slopewise.regression.checks.evidence import Evidence
from slopewise.regression.checks.linearity import explained_share
from slopewise.regression.checks.outliers import (
    MOST_OUTLIERS,
    ExtremeRow,
    bonferroni_test,
    row_p_value,
)
from slopewise.regression.model.influence import INFLUENTIAL_DISTANCE
from slopewise.regression.model.model import Model

Name = Literal[
    "linearity", "constant_variance", "normality", "independence", "outliers", "influence"
]
Verdict = Literal[
    "concern",
    "no sign",
    "negligible",  # real, but too small to matter
    "explained",  # a symptom of another check's concern
    "allowed for",  # by robust standard errors
    "too few rows",
    "not testable",
    "perfect fit",
]

Pattern = Literal[
    "bend",  # the next power of x, or squares of the terms
    "S-shape",  # the next two powers
    "offset",  # an intercept, in a model that has none
    "replicates",  # means of repeated rows that miss the fit
    "leverage",  # a row that is far from all others, whether or not it is off the line
]

ALPHA = 0.0125
FALLBACK_ALPHA = 0.004  # for any further test within a check
FEWEST_DF = 6

# The least effects that matter.
CURVE_SHARE = 0.01
VARIANCE_VARIATION = 0.2
SKEWNESS, EXCESS_KURTOSIS = 0.5, 1.0
AUTOCORRELATION = 0.1
OUTLIER_SHARE, GROSS_OUTLIER = 0.01, 30.0
DECISIVE_LEVERAGE = 0.995


class Check(NamedTuple):
    name: Name
    verdict: Verdict
    method: str
    statistic: float = math.nan
    p_value: float = math.nan
    effect: float = math.nan
    """The size of what was seen, in the check's own terms."""

    rows: tuple[int, ...] = ()
    cause: Name | None = None
    """The check that explains this one."""

    remedied: Estimate | None = None
    """The leading coefficient with robust errors, or without ``rows``."""

    pattern: Pattern | None = None
    """What was seen, where a check can see several things."""

    @property
    def concern(self) -> bool:
        return self.verdict == "concern"

    def explained_by(self, *causes: "Check") -> "Check":
        """Withdraw a concern in favour of the first of these that is one."""
        cause = next((check.name for check in causes if check.concern), None)
        return self._replace(verdict="explained", cause=cause) if self.concern and cause else self


def linearity(test: Test, pattern: Pattern, alpha: float) -> Check:
    share = explained_share(test)
    return _judged("linearity", test, share, share >= CURVE_SHARE, alpha)._replace(pattern=pattern)


def constant_variance(seen: Evidence) -> Check:
    """The effect is signed by the trend with the first term, and is 0 for a bow tie."""
    model, (trend, *bow_tie) = seen.model, seen.spreads
    test = trend.test(studentized=True)
    if not trend.df:
        return Check("constant_variance", "not testable", test.method)
    if trend.df > 1:  # the residuals of a small category mirror each other, and count as fewer
        statistic = test.statistic * model.df_error / model.n
        test = chi_squared_test(statistic, trend.df, f"{test.method}, scaled by df/n")
    effect = math.copysign(trend.variation, trend.trend)
    check = _judged("constant_variance", test, effect, trend.variation >= VARIANCE_VARIATION)
    for spread in bow_tie:
        test = dataclasses.replace(spread.test(studentized=True), method="White")
        matters = spread.variation >= VARIANCE_VARIATION
        other = _judged("constant_variance", test, 0.0, matters, FALLBACK_ALPHA)
        check = other if other.concern and not check.concern else check
    return check


def normal_errors(seen: Evidence) -> Check:
    """The effect is the skewness if that matters, else ±∞ for tails too heavy or too light."""
    model = seen.model
    if model.df_error < normality.FEWEST_ROWS:
        return Check("normality", "too few rows", "Shapiro-Francia")
    skewness, kurtosis = seen.shape.skewness, seen.shape.excess_kurtosis
    is_skewed = abs(skewness) >= max(SKEWNESS, math.sqrt(max(kurtosis, 0)) / 2.5)
    matters = abs(skewness) >= SKEWNESS or abs(kurtosis) >= EXCESS_KURTOSIS
    effect = skewness if is_skewed else math.copysign(math.inf, kurtosis)
    # With many coefficients the residuals are far from independent, which the test supposes.
    alpha = ALPHA ** (model.n / model.df_error) if model.p > 2 else ALPHA
    return _judged("normality", seen.shape.test(), effect, matters, alpha)


def independence(seen: Evidence) -> Check:
    if not seen.fitted.dataset.table.is_ordered:
        return Check("independence", "not testable", "Durbin-Watson")
    test, rho = seen.neighbours.test(seen.model, "two-sided"), seen.neighbours.autocorrelation
    return _judged("independence", test, rho, abs(rho) >= AUTOCORRELATION)


def outliers(seen: Evidence) -> Check:
    """The effect is how many times further out the worst row is than any that is not listed."""
    model, ranked = seen.model, seen.extremes.by_residual
    if not ranked:
        return Check("outliers", "too few rows", "Bonferroni outlier test")
    is_significant = (
        bonferroni_test(model, row).p_value <= ALPHA for row in ranked[:MOST_OUTLIERS]
    )
    found = ranked[: sum(itertools.takewhile(bool, is_significant))]
    others = [abs(row.deleted) for row in ranked[len(found) :]]
    lead = abs(ranked[0].deleted) / max(*others, 1.0) if others else math.inf
    check = _judged(
        "outliers", bonferroni_test(model, ranked[0]), lead, outliers_matter(model, found)
    )
    return check._replace(rows=tuple(row.position for row in found or ranked[:1]))


def outliers_matter(model: Model, rows: list[ExtremeRow]) -> bool:
    size = math.hypot(*(row.deleted for row in rows))
    return size >= min(math.sqrt(OUTLIER_SHARE * model.n), GROSS_OUTLIER)


def influence(seen: Evidence) -> Check:
    """The effect is the row's leverage.

    In a small sample some Cook's distance is often large by chance. So the row must also be off
    the line, by a Bonferroni test that spends its level in proportion to squared leverage.
    """
    model, extremes = seen.model, seen.extremes
    lever = extremes.by_leverage[0]
    # A heavy weight gives leverage by spec.
    is_telling = model.df_error >= max(FEWEST_DF, 3 * model.p) and not model.is_weighted
    if lever.leverage == 1 or (lever.leverage > DECISIVE_LEVERAGE and is_telling):
        leverage = lever.leverage
        return Check(
            "influence",
            "concern",
            "leverage",
            leverage,
            math.nan,
            leverage,
            (lever.position,),
            pattern="leverage",
        )
    row = extremes.by_distance[0]
    is_off = row_p_value(model, row) <= ALPHA * row.leverage**2 / extremes.squared_leverages
    verdict: Verdict = (
        "concern" if is_off and row.cooks_distance > INFLUENTIAL_DISTANCE else "no sign"
    )
    distance, rows = row.cooks_distance, (row.position,)
    return Check("influence", verdict, "Cook's distance", distance, math.nan, row.leverage, rows)


def _judged(name: Name, test: Test, effect: float, matters: bool, alpha: float = ALPHA) -> Check:
    verdict: Verdict = "no sign"
    if test.p_value <= alpha:
        verdict = "concern" if matters else "negligible"
    return Check(name, verdict, test.method, test.statistic, test.p_value, effect)
