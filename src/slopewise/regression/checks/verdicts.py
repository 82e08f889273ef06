"""From the evidence to a verdict. Each check judges the fit as it stands, and heeds no other.

A concern needs both a small p-value and an effect that matters. The levels add up to about 10%,
and the tests overlap, so false alarms are rarer than that.
"""

import dataclasses
import math
from collections.abc import Iterable
from typing import Literal, NamedTuple

from slopewise.inference.distributions import chi_squared_critical, chi_squared_p_value
from slopewise.inference.records import Test
from slopewise.regression.checks import normality
from slopewise.regression.checks.evidence import Evidence
from slopewise.regression.checks.independence import has_too_many_levels
from slopewise.regression.checks.linearity import curves, explained_share, lifted, robust_test
from slopewise.regression.checks.spread import Spread
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows

Assumption = Literal[
    "linearity", "constant_variance", "normality", "independence", "outliers", "influence"
]
Name = Literal[Assumption, "collinearity"]
Verdict = Literal["concern", "note", "no sign", "allowed for", "cannot tell"]
Detail = Literal[
    # Why it is a note.
    "weak",  # no rarer than chance
    "slight",  # real, but too small to matter
    "few replicates",  # which may be copies of one row
    "correlated",  # a curve that the errors' correlation could mimic
    # Why it cannot tell.
    "few rows",
    "few values",
    "no order",
    "many levels",
    "perfect fit",
    # What was seen, where a check can see several things.
    "bend",  # the next one or two powers of x, or squares of the terms
    "offset",  # an intercept, in a model that has none
    "replicates",  # means of repeated rows that miss the fit
    "sorted",  # rows that are in the order of the response
    "leverage",  # a row that is far from all others, whether or not it is off the line
]

ALPHA = 0.0125
FALLBACK_ALPHA = 0.003  # for any further test within a check
WEAK_ALPHA = 0.05
FEWEST_DF = 6
_FEWEST_REPLICATES = 4

# The least effects that matter.
CURVE_SHARE = 0.01
VARIANCE_VARIATION = 0.2
SKEWNESS, EXCESS_KURTOSIS = 0.5, 1.0
AUTOCORRELATION = 0.1


class Check(NamedTuple):
    name: Name
    verdict: Verdict
    method: str
    statistic: float = math.nan
    p_value: float = math.nan
    effect: float = math.nan
    """The size of what was seen, in the check's own terms."""
    detail: Detail | None = None
    rows: tuple[int, ...] = ()
    """The rows that it is about, worst first."""
    column: str | None = None
    """The one of several columns that it is mostly about."""

    @property
    def concern(self) -> bool:
        return self.verdict == "concern"


def linearity(fitted: FittedRows, seen: Evidence) -> Check:
    """The next power's verdict, unless an S-shape, an intercept or the replicates show more."""
    model, bends = fitted.model, curves(fitted)
    checks = [
        _curved(curve.test, "bend", FALLBACK_ALPHA if i else ALPHA) for i, curve in enumerate(bends)
    ]
    if (offset := lifted(fitted)) is not None:
        check = _curved(offset.test, "offset", FALLBACK_ALPHA)
        is_plainer = check.concern and (not bends or offset.share > bends[0].share)
        checks.insert(0 if is_plainer else len(checks), check)
    if seen.replicates and (test := seen.replicates.test(model)):
        checks.append(_against_replicates(model, test))
    robust = robust_test(model, bends[0]) if bends and model.std_errors != "classical" else None
    if robust is not None:  # which is what curvature_test() then gives
        checks.append(judged("linearity", robust, 0, False, FALLBACK_ALPHA))
    if not checks:
        detail: Detail = "few rows" if model.df_error < 2 else "few values"
        return Check("linearity", "cannot tell", "quadratic term", detail=detail)
    if (check := gravest(checks)).detail == "bend":
        check = check._replace(column=bends[0].culprit)
    if model.spec.cluster is None or not check.concern or check.detail == "offset":
        return check
    return _among_clusters(check, [robust, *(robust_test(model, more) for more in bends[1:])])


def _among_clusters(check: Check, tests: list[Test | None]) -> Check:
    """Rows of one cluster err together, so only a test that allows for that can show a curve."""
    known = [test for test in tests if test is not None and not math.isnan(test.p_value)]
    if (test := min(known, key=lambda each: each.p_value, default=None)) is None:
        return check._replace(verdict="note", detail="correlated", p_value=math.nan)
    check = check._replace(method=test.method, statistic=test.statistic, p_value=test.p_value)
    return check if test.p_value <= ALPHA else check._replace(verdict="note", detail="correlated")


def constant_variance(model: Model, seen: Evidence) -> Check:
    """The effect is signed by the trend with the first term, and is 0 for a bow tie."""
    is_line = model.df_regression == 1
    trend = Spread.of(seen.spread.select([1, 3]) if is_line else seen.spread)
    test = trend.test(studentized=True)
    if not trend.df:
        return Check("constant_variance", "cannot tell", test.method, detail="few values")
    effect, alpha = math.copysign(trend.variation, trend.trend), ALPHA
    if trend.df > 1:  # The residuals of a small category mirror each other, and count as fewer.
        critical = chi_squared_critical(ALPHA, trend.df) * model.n / model.df_error
        alpha = chi_squared_p_value(critical, trend.df)
    checks = [
        judged("constant_variance", test, effect, trend.variation >= VARIANCE_VARIATION, alpha)
    ]
    if is_line:
        bow_tie = Spread.of(seen.spread)
        test = dataclasses.replace(bow_tie.test(studentized=True), method="White")
        matters = bow_tie.variation >= VARIANCE_VARIATION
        checks.append(judged("constant_variance", test, 0.0, matters, FALLBACK_ALPHA))
    return gravest(checks)


def normal_errors(model: Model, seen: Evidence) -> Check:
    """The effect is the skewness if that matters, else ±∞ for tails too heavy or too light."""
    if model.n < normality.FEWEST_ROWS:
        return Check("normality", "cannot tell", "Shapiro-Francia", detail="few rows")
    skewness, kurtosis = seen.shape.skewness, seen.shape.excess_kurtosis
    is_skewed = abs(skewness) >= max(SKEWNESS, math.sqrt(max(kurtosis, 0)) / 2.5)
    matters = abs(skewness) >= SKEWNESS or abs(kurtosis) >= EXCESS_KURTOSIS
    effect = skewness if is_skewed else math.copysign(math.inf, kurtosis)
    # With many coefficients the residuals are far from independent, which the test supposes.
    alpha = ALPHA ** (model.n / model.df_error) if model.p > 2 else ALPHA
    test = seen.shape.test()
    if model.df_error < normality.FEWEST_ROWS and not test.p_value <= FALLBACK_ALPHA:
        return Check("normality", "cannot tell", test.method, detail="few rows")
    return judged("normality", test, effect, matters, alpha)


def independence(fitted: FittedRows, seen: Evidence) -> Check:
    if not fitted.dataset.table.is_ordered:
        return Check("independence", "cannot tell", "Durbin-Watson", detail="no order")
    if has_too_many_levels(fitted.model):
        return Check("independence", "cannot tell", "Durbin-Watson", detail="many levels")
    test, rho = seen.neighbours.test(fitted.model, "two-sided"), seen.neighbours.autocorrelation
    check = judged("independence", test, rho, abs(rho) >= AUTOCORRELATION)
    return check._replace(detail="sorted") if check.concern and not seen.ways.all() else check


def judged(name: Name, test: Test, effect: float, matters: bool, alpha: float = ALPHA) -> Check:
    check = Check(name, "no sign", test.method, test.statistic, test.p_value, effect)
    if test.p_value <= alpha:
        return (
            check._replace(verdict="concern")
            if matters
            else check._replace(verdict="note", detail="slight")
        )
    return check._replace(verdict="note", detail="weak") if test.p_value < WEAK_ALPHA else check


def gravest(checks: Iterable[Check]) -> Check:
    """The first concern among the tests of one check. A further test gives no merely weak note."""
    first, *further = checks
    telling = [first, *(check for check in further if check.p_value <= FALLBACK_ALPHA)]
    return min(telling, key=lambda check: (not check.concern, check.p_value > ALPHA))


def _curved(test: Test, detail: Detail, alpha: float) -> Check:
    share = explained_share(test)
    check = judged("linearity", test, share, share >= CURVE_SHARE, alpha)
    return check._replace(detail=detail) if check.concern else check


def _against_replicates(model: Model, test: Test) -> Check:
    # Each point's mean explains a little by chance, which is no part of the effect.
    share = explained_share(test) * (1 - 1 / max(test.statistic, 1))
    check = judged("linearity", test, share, share >= CURVE_SHARE, FALLBACK_ALPHA)
    if not check.concern:
        return check
    if test.sse_full and (test.df or 0) >= max(_FEWEST_REPLICATES, model.n / 4):
        return check._replace(detail="replicates")
    return check._replace(verdict="note", detail="few replicates")
