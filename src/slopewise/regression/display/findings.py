"""The checks in words: what was seen, which results it puts in doubt, and what to run."""

import math
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
import polars as pl

from slopewise.errors import listed
from slopewise.inference.result_table import result_table
from slopewise.regression.checks.assess import assess
from slopewise.regression.checks.verdicts import Check, Name
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows
from slopewise.show.elements import Elements, Grid, Heading, Paragraph
from slopewise.show.numbers import digits_to_resolve, number, p_equals

TITLES: dict[str, str] = {
    "linearity": "Linearity",
    "constant_variance": "Constant variance",
    "normality": "Normality",
    "independence": "Independence",
    "outliers": "Outliers",
    "influence": "Influence",
}
_FAULTS: dict[Name | None, str] = {
    "linearity": "a curve",
    "constant_variance": "unequal spread",
    "normality": "non-normal errors",
    "independence": "correlated neighbours",
    "outliers": "an outlier",
    "influence": "a row that steers the fit",
}
_WEAK_BELOW = 20  # rows


Mark = Literal["concern", "clear", "unknown", "note"]


class Finding(NamedTuple):
    """A check in words. Only one that looked and saw nothing is marked as clear."""

    check: Check
    mark: Mark
    text: str


def findings_of(fitted: FittedRows, order_by: Any = None) -> list[Finding]:
    order = "row order" if order_by is None else "the order given"
    order = f"order of {order_by}" if isinstance(order_by, str) else order
    context = _Context(fitted.model, order, is_row_order=order_by is None)
    return [Finding(check, *_finding(context, check)) for check in assess(fitted, order_by)]


def check_table(findings: list[Finding]) -> pl.DataFrame:
    checks = [finding.check for finding in findings]
    return result_table(
        {
            "check": [check.name for check in checks],
            "method": [check.method for check in checks],
            "statistic": np.array([check.statistic for check in checks]),
            "p_value": np.array([check.p_value for check in checks]),
            "concern": [check.concern for check in checks],
            "finding": [finding.text for finding in findings],
        }
    )


def checks_document(findings: list[Finding]) -> Elements:
    """The findings, with concerns marked. A perfect fit has the same for all six, said once."""
    if findings[0].check.verdict == "perfect fit":
        return [Heading("Checks"), Paragraph(findings[0].text)]
    rows = [["!" if check.concern else "", TITLES[check.name], text] for check, _, text in findings]
    concerns = {finding.check.name for finding in findings if finding.check.concern}
    heading = "Checks (! marks a concern)" if concerns else "Checks"
    elements: Elements = [Heading(heading), Grid(["", "", ""], rows, labels=2, prose=True)]
    if concerns & {"linearity", "outliers", "influence"}:
        elements.append(
            Paragraph(
                "Spread, normality and independence are judged after allowing for any curve "
                "or stray row above."
            )
        )
    return elements


class _Context(NamedTuple):
    model: Model
    order: str
    """Words for the order in which independence was judged."""

    is_row_order: bool


def _finding(context: _Context, check: Check) -> tuple[Mark, str]:
    model, is_of_order = context.model, check.name == "independence"
    fault = f"{_FAULTS[check.name]} in {context.order}" if is_of_order else _FAULTS[check.name]
    evidence = "" if math.isnan(check.p_value) else f" ({p_equals(float(f'{check.p_value:.2g}'))})"
    match check.verdict:
        case "perfect fit":
            return (
                "note",
                "The fit is perfect, to within rounding, so there are no errors to check.",
            )
        case "concern":
            return "concern", _CONCERNS[check.name](context, check, evidence)
        case "negligible":
            return "note", f"A trace of {fault}{evidence}, too slight to matter."
        case "explained":
            return "note", (
                f"What looks like {fault} is what {_FAULTS[check.cause]} would cause. "
                "Deal with that first, then check again."
            )
        case "allowed for":
            return (
                "note",
                f"There are signs of {fault}{evidence}, which these standard errors allow for.",
            )
        case "too few rows":
            return "unknown", f"Cannot tell: too few rows to show {fault}."
        case "not testable" if is_of_order:
            return "unknown", "Not assessed: this source does not keep its rows in order."
        case "not testable" if not model.spec.columns:
            return "note", "Does not apply: the model has no predictor."
        case "not testable":
            return "unknown", f"Cannot tell: the predictors take too few values to show {fault}."
    if check.name == "influence" and check.statistic > 1:
        return "note", (
            f"Row {check.rows[0]} has a large say (Cook's distance {number(check.statistic, 2)}), "
            "but no sign of being off the line. See unusual()."
        )
    if check.p_value < 0.05:
        return (
            "note",
            f"A weak sign of {fault}{evidence}, such as chance often gives among six checks.",
        )
    is_weak = model.n < _WEAK_BELOW and check.name == "linearity"
    weak = f", though {model.n} rows can show only a strong one" if is_weak else ""
    return "clear", f"No sign of {fault}{evidence}{weak}."


def _curve(context: _Context, check: Check, evidence: str) -> str:
    model = context.model
    spec = model.spec
    if check.pattern == "offset":
        return (
            f"The data miss the origin{evidence}, so slopes and predictions are biased. "
            "Fit with intercept=True."
        )
    remedy = "Add a squared term to the formula"
    if spec.is_line or spec.powers is not None:
        remedy = f"Fit with degree={len(spec.columns) + (2 if check.pattern == 'S-shape' else 1)}"
    seen = (
        "The means of the replicates miss the fit"
        if check.pattern == "replicates"
        else "The relation is curved"
    )
    return (
        f"{seen}{evidence}, which accounts for {check.effect:.0%} of the error sum of squares. "
        f"Slopes and predictions are biased. {remedy}, or transform a variable."
    )


def _spread(context: _Context, check: Check, evidence: str) -> str:
    model = context.model
    trend = "changes with the predictors"
    if model.df_regression == 1 and not check.effect:
        trend = f"differs between the middle and the ends of {model.spec.columns[0]}"
    elif model.df_regression == 1:
        trend = f"{'grows' if check.effect > 0 else 'shrinks'} with {model.spec.columns[0]}"
    remedy = "Fit with std_errors='hc3'"
    if check.remedied is not None and not math.isnan(check.remedied.std_error):
        digits = digits_to_resolve(check.remedied.estimate, check.remedied.std_error) - 2
        low, high = (number(end, digits) for end in check.remedied.interval())
        remedy = f"With std_errors='hc3' the 95% interval for {_leading(model)} is {low} to {high}"
    return (
        f"The spread {trend}{evidence}, so intervals and p-values are in doubt. "
        f"{remedy}. For predictions, use weights= or see box_cox()."
    )


def _shape(context: _Context, check: Check, evidence: str) -> str:
    model = context.model
    if math.isinf(check.effect):
        shape = f"have {'heavier' if check.effect > 0 else 'lighter'} tails than a normal curve"
        remedy = "See unusual() and plot('diagnostics')."
    else:
        shape = f"are skewed to the {'right' if check.effect > 0 else 'left'}"
        remedy = "See box_cox() for a transformation."
    others = (
        "the coefficients' much less so" if model.n >= 30 else "with so few rows, all others too"
    )
    return f"The residuals {shape}{evidence}. Prediction intervals are in doubt; {others}. {remedy}"


def _neighbours(context: _Context, check: Check, evidence: str) -> str:
    remedy = "Fit with" if context.is_row_order else "Sort the rows that way and fit with"
    return (
        f"In {context.order}, neighbouring residuals have correlation {check.effect:.2f}"
        f"{evidence}, so intervals are likely too {'narrow' if check.effect > 0 else 'wide'}. "
        f"{remedy} std_errors='hac', or add the term that is missing."
    )


def _outliers(context: _Context, check: Check, evidence: str) -> str:
    model = context.model
    rows, verb = _rows(check).capitalize(), "lie" if check.rows[1:] else "lies"
    resistant = ", or use sw.theil_sen" if model.df_regression == 1 else ""
    return (
        f"{rows} {verb} far from the fit{evidence}, "
        f"which widens every interval. {_without(model, check)}"
        f"Look for a mistake with unusual(){resistant}."
    )


def _influence(context: _Context, check: Check, evidence: str) -> str:
    model = context.model
    row = _rows(check)
    if check.pattern == "leverage":
        seen = (
            f"The fit rests on {row}, which is far from all others (leverage {check.effect:.3g})."
        )
    elif check.rows[1:]:
        seen = f"The fit is steered by {row}, which are far from the others{evidence}."
    else:
        seen = f"The fit is steered by {row} (Cook's distance {number(check.statistic, 3)})."
    without = _without(model, check) or "Without it the model cannot be fitted. "
    return f"{seen} {without}Look for a mistake with unusual(), or collect more rows out there."


def _rows(check: Check) -> str:
    noun = "rows" if check.rows[1:] else "row"
    return f"{noun} {listed(sorted(check.rows), limit=10)} (counting from 0)"


def _without(model: Model, check: Check) -> str:
    if check.remedied is None:
        return ""
    now = model.coefficient(model.leading)
    digits = digits_to_resolve(now.estimate, now.estimate - check.remedied.estimate) - 2
    return (
        f"Without {'them' if len(check.rows) > 1 else 'it'} {_leading(model)} is "
        f"{number(check.remedied.estimate, digits)}, not {number(now.estimate, digits)}. "
    )


def _leading(model: Model) -> str:
    if model.df_regression < 2:
        return "the slope" if model.df_regression else "the mean"
    return f"the coefficient of {model.spec.columns[0]}"


_CONCERNS: dict[Name, Callable[[_Context, Check, str], str]] = {
    "linearity": _curve,
    "constant_variance": _spread,
    "normality": _shape,
    "independence": _neighbours,
    "outliers": _outliers,
    "influence": _influence,
}
