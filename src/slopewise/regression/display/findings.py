"""The checks in words: what was seen, which results it puts in doubt, and what to run."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from slopewise.errors import listed
from slopewise.inference.tables import result_table
from slopewise.regression.checks.assess import assess
from slopewise.regression.checks.verdicts import Check, Name
from slopewise.regression.model.model import Model
from slopewise.show.document import Document, Grid, Heading, Paragraph
from slopewise.show.numbers import digits_to_resolve, number, p_equals
from slopewise.spec.spec import PolynomialDesign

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


def check_table(model: Model, order_by: Any = None) -> pl.DataFrame:
    checks = assess(model, order_by)
    order = "row order" if order_by is None else "the order given"
    order = f"order of {order_by}" if isinstance(order_by, str) else order
    return result_table(
        {
            "check": [check.name for check in checks],
            "method": [check.method for check in checks],
            "statistic": np.array([check.statistic for check in checks]),
            "p_value": np.array([check.p_value for check in checks]),
            "concern": [check.concern for check in checks],
            "finding": [_finding(model, check, order) for check in checks],
        }
    )


def checks_document(table: pl.DataFrame) -> Document:
    """The findings, with concerns marked. One that all six share is said once."""
    if table["finding"].n_unique() == 1:
        return [Heading("Checks"), Paragraph(table["finding"][0])]
    rows = [
        ["!" if concern else "", TITLES[check], finding]
        for check, concern, finding in table.select("check", "concern", "finding").rows()
    ]
    heading = "Checks (! marks a concern)" if table["concern"].any() else "Checks"
    document: Document = [Heading(heading), Grid(["", "", ""], rows, labels=2, prose=True)]
    if table.filter("concern")["check"].is_in(["linearity", "outliers", "influence"]).any():
        document.append(
            Paragraph(
                "Spread, normality and independence are judged after allowing for any curve "
                "or stray row above."
            )
        )
    return document


def _finding(model: Model, check: Check, order: str) -> str:
    if check.verdict == "not testable" and not model.design.terms and check.name != "independence":
        return "Does not apply: the model has no predictor."
    if check.verdict == "perfect fit":
        return "The fit is perfect, to within rounding, so there are no errors to check."
    fault = _FAULTS[check.name] + f" in {order}" * (check.name == "independence")
    evidence = "" if math.isnan(check.p_value) else f" ({p_equals(float(f'{check.p_value:.2g}'))})"
    match check.verdict:
        case "concern":
            return _CONCERNS[check.name](model, check, order, evidence)
        case "negligible":
            return f"A trace of {fault}{evidence}, too slight to matter."
        case "explained":
            return (
                f"What looks like {fault} is what {_FAULTS[check.cause]} would cause. "
                "Deal with that first, then check again."
            )
        case "allowed for":
            return f"There are signs of {fault}{evidence}, which these standard errors allow for."
        case "too few rows":
            return f"Cannot tell: too few rows to show {fault}."
        case "not testable" if check.name == "independence":
            return "Not assessed: this source does not keep its rows in order."
        case "not testable":
            return f"Cannot tell: the predictors take too few values to show {fault}."
    if check.name == "influence" and check.statistic > 1:
        return (
            f"Row {check.rows[0]} has a large say (Cook's distance {number(check.statistic, 2)}), "
            "but no sign of being off the line. See unusual()."
        )
    weak = f", though {model.n} rows can show only a strong one" * (
        model.n < _WEAK_BELOW and check.name == "linearity"
    )
    if check.p_value < 0.05:
        return f"A weak sign of {fault}{evidence}, such as chance often gives among six checks."
    return f"No sign of {fault}{evidence}{weak}."


def _curve(model: Model, check: Check, order: str, evidence: str) -> str:
    design = model.design
    if check.method == "intercept":
        return (
            f"The data miss the origin{evidence}, so slopes and predictions are biased. "
            "Fit with intercept=True."
        )
    remedy = "Add a squared term to the formula"
    if design.is_line or isinstance(design, PolynomialDesign):
        remedy = f"Fit with degree={len(design.terms) + 1 + ('cubic' in check.method)}"
    seen = (
        "The means of the replicates miss the fit"
        if "lack" in check.method
        else "The relation is curved"
    )
    return (
        f"{seen}{evidence}, which accounts for {check.effect:.0%} of the error sum of squares. "
        f"Slopes and predictions are biased. {remedy}, or transform a variable."
    )


def _spread(model: Model, check: Check, order: str, evidence: str) -> str:
    trend = "changes with the predictors"
    if model.df_regression == 1 and not check.effect:
        trend = f"differs between the middle and the ends of {model.design.terms[0]}"
    elif model.df_regression == 1:
        trend = f"{'grows' if check.effect > 0 else 'shrinks'} with {model.design.terms[0]}"
    remedy = "Fit with std_errors='hc3'"
    if check.remedied is not None and not math.isnan(check.remedied.std_error):
        digits = digits_to_resolve(check.remedied.estimate, check.remedied.std_error) - 2
        low, high = (number(end, digits) for end in check.remedied.interval())
        remedy = f"With std_errors='hc3' the 95% interval for {_leading(model)} is {low} to {high}"
    return (
        f"The spread {trend}{evidence}, so intervals and p-values are in doubt. "
        f"{remedy}. For predictions, use weights= or see box_cox()."
    )


def _shape(model: Model, check: Check, order: str, evidence: str) -> str:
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


def _neighbours(model: Model, check: Check, order: str, evidence: str) -> str:
    remedy = "Fit with" if order == "row order" else "Sort the rows that way and fit with"
    return (
        f"In {order}, neighbouring residuals have correlation {check.effect:.2f}{evidence}, so "
        f"intervals are likely too {'narrow' if check.effect > 0 else 'wide'}. "
        f"{remedy} std_errors='hac', or add the term that is missing."
    )


def _outliers(model: Model, check: Check, order: str, evidence: str) -> str:
    rows, verb = _rows(check).capitalize(), "lie" if check.rows[1:] else "lies"
    resistant = ", or use sw.theil_sen" * (model.df_regression == 1)
    return (
        f"{rows} {verb} far from the fit{evidence}, "
        f"which widens every interval. {_without(model, check)}"
        f"Look for a mistake with unusual(){resistant}."
    )


def _influence(model: Model, check: Check, order: str, evidence: str) -> str:
    row = _rows(check)
    if check.method == "leverage":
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
    return (
        f"row{'s' * (len(check.rows) > 1)} {listed(sorted(check.rows), limit=10)} (counting from 0)"
    )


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
    return f"the coefficient of {model.design.terms[0]}"


_CONCERNS: dict[Name, Callable[[Model, Check, str, str], str]] = {
    "linearity": _curve,
    "constant_variance": _spread,
    "normality": _shape,
    "independence": _neighbours,
    "outliers": _outliers,
    "influence": _influence,
}
