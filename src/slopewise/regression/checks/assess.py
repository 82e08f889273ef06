"""Weigh the checks together, so that one cause is reported once.

A curve makes neighbours look correlated, a stray row looks like a curve, and unequal spread looks
like heavy tails. So stray rows are set aside and a curve is fitted before the errors are judged.
"""

from typing import Any, get_args

from slopewise.errors import SlopewiseError
from slopewise.inference.distributions import f_p_value
from slopewise.regression.checks import verdicts
from slopewise.regression.checks.linearity import Curve, curves, replicate_test
from slopewise.regression.checks.survey import Survey, survey
from slopewise.regression.checks.verdicts import (
    ALPHA,
    FALLBACK_ALPHA,
    FEWEST_DF,
    Check,
    Name,
    Verdict,
)
from slopewise.regression.influence import high_leverage
from slopewise.regression.least_squares import least_squares
from slopewise.regression.model import Model, StdErrors
from slopewise.regression.robust import with_std_errors

SORTED = 0.8  # the autocorrelation of a predictor by which the rows are sorted, at least
_PLAIN_CURVE = 0.8  # the share of SSE beyond which a bend is no accident of correlated errors
_STANDS_ALONE = 3.0  # how far an outlier must lead to be more than the tail of the errors
_FEWEST_REPLICATES = 4


def assess(model: Model, order_by: Any = None) -> list[Check]:
    """The six checks, in the order of ``Name``."""
    model.require_rows("the checks")
    if model.is_perfect:
        return [Check(name, "perfect fit", "none") for name in get_args(Name)]

    def look(at: Model) -> Survey:
        return survey(at, order_by, model.df_regression)

    seen = whole = look(model)
    outliers, influence = verdicts.outliers(whole), verdicts.influence(whole)
    linearity, curve = _linearity(model)

    suspects = {row for check in (outliers, influence) if check.concern for row in check.rows}
    trimmed = _without(model, suspects)
    if trimmed is not None:
        linearity, curve, cause = _linearity_without(trimmed, linearity, curve)
        if cause:
            linearity = linearity.explained_by(outliers).explained_by(influence)
        seen = whole if trimmed.is_perfect else look(trimmed)
    if linearity.concern and curve is not None and not curve.model.is_perfect:
        bent = look(curve.model)
        if _is_drift(curve, bent):
            linearity = linearity._replace(verdict="explained", cause="independence")
        else:
            seen = bent

    variance, normality = verdicts.constant_variance(seen), verdicts.normal_errors(seen)
    independence = verdicts.independence(seen)
    if linearity.concern:
        if seen.neighbours.smoothness(seen.model) >= SORTED:
            independence = independence.explained_by(linearity)
        if curve is None or curve.model.is_perfect or curve.share >= _PLAIN_CURVE:
            variance, normality = (
                variance.explained_by(linearity),
                normality.explained_by(linearity),
            )
        if influence.method != "leverage":
            influence = influence.explained_by(linearity)
        if outliers.effect < _STANDS_ALONE:
            outliers = outliers.explained_by(linearity)
    if trimmed is not None and trimmed.is_perfect:
        variance, normality, independence = (
            check.explained_by(outliers).explained_by(influence)
            for check in (variance, normality, independence)
        )
    normality = normality.explained_by(variance)
    if outliers.effect < _STANDS_ALONE:
        outliers = outliers.explained_by(variance).explained_by(normality)
    if influence.effect <= high_leverage(model) and influence.rows[0] in outliers.rows:
        influence = influence.explained_by(outliers)

    checks = (linearity, variance, normality, independence, outliers, influence)
    return [_with_remedy(model, check) for check in checks]


def _linearity(model: Model) -> tuple[Check, Curve | None]:
    """The quadratic's verdict, unless only an S-shape or the replicates show a departure."""
    bends = curves(model)
    if not bends:
        verdict: Verdict = "too few rows" if model.df_error < 2 else "not testable"
        return Check("linearity", verdict, "quadratic term"), None
    candidates: list[tuple[Check, Curve | None]] = [
        (verdicts.linearity(curve.test, FALLBACK_ALPHA if i else ALPHA), curve)
        for i, curve in enumerate(bends)
    ]
    if model.has_rows_at_hand:
        test = replicate_test(model)
        if (
            test is not None
            and test.sse_full
            and (test.df or 0) >= max(_FEWEST_REPLICATES, model.n / 4)
        ):
            check = verdicts.linearity(test, FALLBACK_ALPHA)
            # Each level's mean explains a little by chance, which is no part of the effect.
            if check.effect * (1 - 1 / max(test.statistic, 1)) >= verdicts.CURVE_SHARE:
                candidates.append((check, None))
    return next((pair for pair in candidates if pair[0].concern), candidates[0])


def _linearity_without(
    trimmed: Model, linearity: Check, curve: Curve | None
) -> tuple[Check, Curve | None, bool]:
    """Look again without the stray rows, which can fake a curve or hide one.

    The last result is whether they faked it.
    """
    if trimmed.is_perfect:
        return linearity, None, True
    again, curve = _linearity(trimmed)
    if linearity.concern:
        return linearity, curve, not again.p_value <= 4 * ALPHA
    return (again if again.concern else linearity), curve, False


def _is_drift(curve: Curve, bent: Survey) -> bool:
    """Whether correlated errors, wandering along a sorted x, are enough to account for a bend."""
    if curve.share >= _PLAIN_CURVE or not verdicts.independence(bent).concern:
        return False
    rho = max(bent.neighbours.autocorrelation * bent.neighbours.smoothness(bent.model), 0.0)
    test = curve.test
    deflated = test.statistic * (1 - rho) / (1 + rho)
    return f_p_value(deflated, test.df_numerator or 1, curve.model.df_error) > FALLBACK_ALPHA


def _without(model: Model, rows: set[int]) -> Model | None:
    if not rows:
        return None
    try:
        return least_squares(model.require_rows("the checks")._replace(left_out=tuple(rows)))
    except SlopewiseError:  # the rest of the rows do not determine the model
        return None


def _with_remedy(model: Model, check: Check) -> Check:
    """Add what the leading coefficient becomes once a concern is dealt with."""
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
            remedied = with_std_errors(model, "hc3")
    elif check.rows:
        remedied = _without(model, set(check.rows))
    return check._replace(
        remedied=None if remedied is None else remedied.coefficient(model.leading)
    )
