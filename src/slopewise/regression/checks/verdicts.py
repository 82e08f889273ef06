"""From one test to one verdict.

A concern needs both a small p-value and an effect that matters. The levels add up to less than
10%, which therefore bounds the chance of any false alarm.
"""

import math
from typing import Literal, NamedTuple

from slopewise.inference.records import Estimate, Test
from slopewise.regression.checks import normality
from slopewise.regression.checks.linearity import explained_share
from slopewise.regression.checks.outliers import MOST_OUTLIERS, bonferroni_test, row_p_value
from slopewise.regression.checks.survey import Survey
from slopewise.regression.influence import INFLUENTIAL_DISTANCE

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

ALPHA = 0.0125
FALLBACK_ALPHA = 0.004  # for the second and third tests of linearity
FEWEST_DF = 6

# The least effects that matter.
CURVE_SHARE = 0.01
VARIANCE_VARIATION = 0.2
SKEWNESS, EXCESS_KURTOSIS = 0.5, 1.0
AUTOCORRELATION = 0.1
OUTLIER_SHARE, GROSS_OUTLIER = 0.01, 30.0
DECISIVE_LEVERAGE = 0.97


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

    @property
    def concern(self) -> bool:
        return self.verdict == "concern"

    def explained_by(self, *causes: "Check") -> "Check":
        """Withdraw a concern in favour of the first of these that is one."""
        cause = next((check.name for check in causes if check.concern), None)
        return self._replace(verdict="explained", cause=cause) if self.concern and cause else self


def linearity(test: Test, alpha: float) -> Check:
    share = explained_share(test)
    return _judged("linearity", test, share, share >= CURVE_SHARE, alpha)


def constant_variance(seen: Survey) -> Check:
    spread = seen.spread
    test = spread.test(studentized=True)
    if not spread.df:
        return Check("constant_variance", "not testable", test.method)
    effect = math.copysign(spread.variation, spread.trend)
    return _judged("constant_variance", test, effect, spread.variation >= VARIANCE_VARIATION)


def normal_errors(seen: Survey) -> Check:
    """The effect is the skewness if that matters, else ±∞ for tails too heavy or too light."""
    if seen.model.df_error < normality.FEWEST_ROWS:
        return Check("normality", "too few rows", "Shapiro-Francia")
    skewness, kurtosis = seen.shape.skewness, seen.shape.excess_kurtosis
    is_skewed = abs(skewness) >= max(SKEWNESS, math.sqrt(max(kurtosis, 0)) / 2.5)
    matters = abs(skewness) >= SKEWNESS or abs(kurtosis) >= EXCESS_KURTOSIS
    effect = skewness if is_skewed else math.copysign(math.inf, kurtosis)
    return _judged("normality", seen.shape.test(), effect, matters)


def independence(seen: Survey) -> Check:
    if not seen.model.require_rows("the checks").table.is_ordered:
        return Check("independence", "not testable", "Durbin-Watson")
    test, rho = seen.neighbours.test(seen.model, "two-sided"), seen.neighbours.autocorrelation
    return _judged("independence", test, rho, abs(rho) >= AUTOCORRELATION)


def outliers(seen: Survey) -> Check:
    """The effect is how many times further out the worst row is than any that is not listed."""
    model, ranked = seen.model, seen.extremes.by_residual
    if not ranked:
        return Check("outliers", "too few rows", "Bonferroni outlier test")
    found = [row for row in ranked[:MOST_OUTLIERS] if bonferroni_test(model, row).p_value <= ALPHA]
    size = math.hypot(*(row.deleted for row in found))
    matters = size >= min(math.sqrt(OUTLIER_SHARE * model.n), GROSS_OUTLIER)
    others = [abs(row.deleted) for row in ranked[len(found) :]]
    lead = abs(ranked[0].deleted) / max(*others, 1.0) if others else math.inf
    check = _judged("outliers", bonferroni_test(model, ranked[0]), lead, matters)
    return check._replace(rows=tuple(row.position for row in found or ranked[:1]))


def influence(seen: Survey) -> Check:
    """The effect is the row's leverage.

    In a small sample some Cook's distance is often large by chance. So the row must also be off
    the line, by a Bonferroni test that spends its level in proportion to squared leverage.
    """
    model, extremes = seen.model, seen.extremes
    lever = extremes.by_leverage[0]
    has_rows_to_spare = model.df_error >= max(FEWEST_DF, 3 * model.p)
    if lever.leverage == 1 or (lever.leverage > DECISIVE_LEVERAGE and has_rows_to_spare):
        leverage = lever.leverage
        return Check(
            "influence", "concern", "leverage", leverage, math.nan, leverage, (lever.position,)
        )
    row = extremes.by_distance[0]
    is_off = row_p_value(model, row) <= 2 * ALPHA * row.leverage**2 / extremes.squared_leverages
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
