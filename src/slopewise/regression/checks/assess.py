"""Weigh the checks together, so that one cause is reported once.

A curve makes neighbours look correlated, a stray row looks like a curve, and unequal spread looks
like heavy tails. So stray rows are set aside and a curve is fitted before the errors are judged.
"""

import functools
import math
from typing import Any, get_args

from slopewise.inference.distributions import chi_squared_critical
from slopewise.regression.checks import verdicts
from slopewise.regression.checks.evidence import Evidence, gather_evidence
from slopewise.regression.checks.linearity import (
    Curve,
    curves,
    lifted,
    replicate_test,
    robust_test,
    smooth_share,
)
from slopewise.regression.checks.strays import STANDS_ALONE, find_strays, without
from slopewise.regression.checks.verdicts import (
    ALPHA,
    FALLBACK_ALPHA,
    FEWEST_DF,
    Check,
    Name,
    Verdict,
)
from slopewise.regression.model.influence import high_leverage
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows
from slopewise.regression.model.robust import with_std_errors
from slopewise.typing import StdErrors

_SORTED = 0.8  # the autocorrelation of a predictor by which the rows are sorted, at least
_SMOOTH = 0.93  # the share of SSE beyond which a bend is no accident of correlated errors
_MOSTLY_CURVE = 0.5  # or beyond which what is left of a curve would pass for other faults
_FEWEST_REPLICATES = 4


def assess(fitted: FittedRows, order_by: Any = None) -> list[Check]:
    """The six checks, in the order of ``Name``."""
    model = fitted.model
    if model.is_perfect:
        return [Check(name, "perfect fit", "none") for name in get_args(Name)]
    look = functools.partial(gather_evidence, order_by=order_by, terms=model.df_regression)
    outliers, influence, trimmed, seen = find_strays(fitted, look)
    strays = [check for check in (outliers, influence) if check.concern]
    linearity, whole_curve = _linearity(fitted)
    straight, curve = fitted, whole_curve
    if trimmed is not None and trimmed.model.is_perfect:
        linearity = linearity.explained_by(*strays)
    elif trimmed is not None:
        (linearity, curve), straight = _linearity_without(trimmed, linearity, strays), trimmed
    if linearity.concern and curve is not None and not curve.model.is_perfect:
        bent = look(curve.fitted)
        linearity = _against_a_fan(
            model, _against_drift(straight, linearity, bent), whole_curve, bent
        )
        seen = bent if linearity.concern else seen

    errors = _errors(seen, linearity, curve)
    if trimmed is not None and trimmed.model.is_perfect:
        errors = [check.explained_by(*strays) for check in errors]
    variance, normality, _ = errors
    is_far_out = influence.effect > high_leverage(model)
    is_one_cause = bool(set(influence.rows) & set(outliers.rows))
    if outliers.effect < STANDS_ALONE:
        outliers = outliers.explained_by(linearity, variance, normality)
    elif is_far_out and is_one_cause:
        outliers = outliers.explained_by(variance)
    if influence.pattern != "leverage":
        influence = influence.explained_by(linearity, variance)
    if is_one_cause and not is_far_out:
        influence = influence.explained_by(outliers, normality)
    return [_with_remedy(fitted, check) for check in (linearity, *errors, outliers, influence)]


def _errors(seen: Evidence, linearity: Check, curve: Curve | None) -> list[Check]:
    """Constant variance, normality and independence."""
    variance, normality = verdicts.constant_variance(seen), verdicts.normal_errors(seen)
    independence, smoothness = verdicts.independence(seen), seen.neighbours.smoothness(seen.model)
    if smoothness >= _SORTED:
        independence = independence.explained_by(linearity)
    if curve is None or curve.model.is_perfect or curve.share >= _MOSTLY_CURVE:
        variance, normality = variance.explained_by(linearity), normality.explained_by(linearity)
    rho = seen.neighbours.autocorrelation
    if not _survives(variance, _inflation(rho**2 * smoothness)):
        variance = variance.explained_by(independence)
    if not _survives(normality, _inflation(abs(rho) ** 3)):
        normality = normality.explained_by(independence)
    return [variance, normality.explained_by(variance), independence]


def _linearity(fitted: FittedRows) -> tuple[Check, Curve | None]:
    """The quadratic's verdict, unless an intercept, an S-shape or the replicates show more."""
    bends = curves(fitted)
    offset = lifted(fitted)
    if offset is not None and (not bends or offset.share > bends[0].share):
        check = verdicts.linearity(offset.test, "offset", FALLBACK_ALPHA)
        if check.concern:
            return check, offset
    if not bends:
        verdict: Verdict = "too few rows" if fitted.model.df_error < 2 else "not testable"
        return Check("linearity", verdict, "quadratic term"), None
    simplest, *others = bends
    candidates: list[tuple[Check, Curve | None]] = [
        (verdicts.linearity(simplest.test, "bend", ALPHA), simplest),
        *((verdicts.linearity(curve.test, "S-shape", FALLBACK_ALPHA), curve) for curve in others),
    ]
    if fitted.is_at_hand:
        test = replicate_test(fitted)
        if (
            test is not None
            and test.sse_full
            and (test.df or 0) >= max(_FEWEST_REPLICATES, fitted.model.n / 4)
        ):
            check = verdicts.linearity(test, "replicates", FALLBACK_ALPHA)
            # Each level's mean explains a little by chance, which is no part of the effect.
            if check.effect * (1 - 1 / max(test.statistic, 1)) >= verdicts.CURVE_SHARE:
                candidates.append((check, None))
    return next((pair for pair in candidates if pair[0].concern), candidates[0])


def _linearity_without(
    trimmed: FittedRows, linearity: Check, strays: list[Check]
) -> tuple[Check, Curve | None]:
    """Look again without the stray rows, which can fake a curve or hide one."""
    again, curve = _linearity(trimmed)
    if not linearity.concern:
        return (again if again.concern else linearity), curve
    return (linearity if again.p_value <= 4 * ALPHA else linearity.explained_by(*strays)), curve


def _against_drift(fitted: FittedRows, linearity: Check, bent: Evidence) -> Check:
    """Withdraw a curve that correlated errors could make, by wandering along a sorted x."""
    rho = bent.neighbours.autocorrelation * bent.neighbours.smoothness(bent.model)
    independence = verdicts.independence(bent)
    if not independence.concern or _survives(linearity, _inflation(rho), FALLBACK_ALPHA):
        return linearity
    is_smooth = linearity.effect >= _SMOOTH or smooth_share(fitted) >= _SMOOTH
    return linearity if is_smooth else linearity.explained_by(independence)


def _against_a_fan(model: Model, linearity: Check, curve: Curve | None, bent: Evidence) -> Check:
    """Withdraw a curve that HC3 does not confirm, since noisy rows at one end can look like one.

    Leaving out stray rows would understate that noise, so the test uses all of them.
    """
    variance = verdicts.constant_variance(bent)
    if curve is None or not variance.concern or linearity.effect >= _SMOOTH:
        return linearity
    is_real = robust_test(model, curve, "hc3").p_value <= FALLBACK_ALPHA
    return linearity if is_real else linearity.explained_by(variance)


def _inflation(rho: float) -> float:
    """How much the variance of a mean grows if its terms are AR(1)."""
    return (1 + rho) / (1 - rho) if rho < 1 else math.inf


def _survives(check: Check, inflation: float, alpha: float = ALPHA) -> bool:
    """Whether a test would still reject if its statistic varied that many times more."""
    squared_z = max(chi_squared_critical(max(check.p_value, 1e-300), 1), check.statistic)
    return squared_z > inflation * chi_squared_critical(alpha, 1)


def _with_remedy(fitted: FittedRows, check: Check) -> Check:
    """Add what the leading coefficient becomes once a concern is dealt with."""
    model = fitted.model
    if check.verdict == "no sign" and model.df_error < FEWEST_DF:
        return check._replace(verdict="too few rows")
    if not check.concern:
        return check
    remedies: dict[Name, StdErrors] = {"constant_variance": "hc3", "independence": "hac"}
    remedied = None
    if check.name in remedies:
        if model.std_errors in (remedies[check.name], "hac"):
            return check._replace(verdict="allowed for")
        if check.name == "constant_variance":
            remedied = with_std_errors(fitted, "hc3")
    elif check.rows:
        remedied = without(fitted, check.rows)
    return check._replace(
        remedied=None if remedied is None else remedied.model.coefficient(model.leading)
    )
