"""The summary of a fit."""

import math
from typing import NamedTuple

from slopewise.inference.records import Interval, Test
from slopewise.regression.display.findings import check_table, checks_document
from slopewise.regression.estimates.anova import anova_table, overall_f_test
from slopewise.regression.estimates.coefficients import CoefficientFamily, coefficient_table
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import five_numbers
from slopewise.show.document import Document, Grid, Heading, Paragraph
from slopewise.show.numbers import counted, digits_to_resolve, number, percent
from slopewise.show.tables import anova_grid, coefficient_grid, statistic_in_words
from slopewise.spec.spec import PolynomialDesign

_STD_ERRORS = {
    "hc3": "HC3, which allow for unequal variance",
    "hac": "Newey-West (lags={}), which allow for unequal variance and correlated neighbours",
}


class SlopeTest(NamedTuple):
    test: Test
    interval: Interval
    alpha: float


def fit_document(
    model: Model,
    level: float = 0.95,
    *,
    checks: bool | None = None,
    simultaneous: CoefficientFamily | None = None,
    slope: SlopeTest | None = None,
) -> Document:
    """Unless told, it has the checks only where they cost no pass over large data."""
    return [
        Heading(equation(model)),
        Paragraph(rows_used(model)),
        *_residuals(model),
        Heading(
            "Coefficients" + ", with limits that hold together (Bonferroni)" * bool(simultaneous)
        ),
        coefficient_grid(coefficient_table(model, level, simultaneous), level),
        Heading("Analysis of variance"),
        anova_grid(anova_table(model)),
        Paragraph(goodness_of_fit(model)),
        *map(Paragraph, [*meaning(model, level), *notes(model)]),
        *([] if slope is None else [Paragraph(_slope_test(*slope))]),
        *_checks(model, checks),
    ]


def equation(model: Model, digits: int | None = None) -> str:
    """Such as ``Girth = 7.67786 + 0.184632 Volume``."""
    design = model.design
    terms = [""] * design.intercept + [f" {term}" for term in design.terms]
    digits = digits or _equation_digits(model)
    text = ""
    for estimate, term in zip(model.estimates.tolist(), terms, strict=True):
        if text:
            text += f" {'-' if estimate < 0 else '+'} {number(abs(estimate), digits)}{term}"
        else:
            text = f"{design.response} = {number(estimate, digits)}{term}"
    return text


def rows_used(model: Model) -> str:
    if model.dataset is None:
        return f"From summary figures of {counted(model.n, 'row')}."
    text = f"{counted(model.n, 'row')} used, {model.n_dropped or 'none'} dropped"
    if model.n_dropped:
        text += " for a missing value" + " or zero weight" * model.is_weighted
    weights = model.dataset.weights_name
    if weights is None:
        return text + "."
    return text + (
        ". The rows are weighted." if weights == "weights" else f". Weighted by {weights}."
    )


def goodness_of_fit(model: Model) -> str:
    text = f"s = {number(model.sigma)} on {model.df_error:,} df"
    if not model.design.intercept:
        return f"{text}, uncentered R² = {share(model.r_squared_uncentered)}"
    if model.design.terms:
        text += f", R² = {share(model.r_squared)}, adjusted R² = {share(model.adj_r_squared)}"
    return text + (f", r = {share(model.r)}" if model.df_regression == 1 else "")


def share(value: float) -> str:
    """R² or r, with the digits that it takes not to look like exactly 1."""
    return number(
        value, digits_to_resolve(value, 10 * (1 - abs(value))) if abs(value) > 0.999 else 4
    )


def meaning(model: Model, level: float) -> list[str]:
    """What the slope says, in the user's names."""
    design = model.design
    if model.is_constant or isinstance(design, PolynomialDesign):
        return []
    if len(design.terms) > 1:
        return [
            f"Each coefficient is the change in mean {design.response} per unit of its term, "
            "with the other terms held fixed."
        ]
    last = model.coefficient(-1)
    digits = digits_to_resolve(last.estimate, last.std_error) - 2
    interval = last.interval(level=level)
    size = abs(last.estimate) if design.terms else last.estimate
    ends = sorted(-end if size != last.estimate else end for end in interval)
    limits = f"{percent(level)} interval {number(ends[0], digits)} to {number(ends[1], digits)}"
    limits = f" ({limits})" if last.std_error > 0 and not model.is_perfect else ""
    if not design.terms:
        return [f"The mean of {design.response} is {number(size, digits)}{limits}."]
    (term,) = design.terms
    is_time = design.is_line and model.clocks[0] is not None
    if design.categories:
        return []
    direction = "falls" if last.estimate < 0 else "rises" if last.estimate > 0 else "changes"
    sentence = (
        f"On average, {design.response} {direction} by {number(size, digits)} "
        f"per {'day' if is_time else f'unit of {term}'}{limits}."
    )
    return [sentence + " The data are also consistent with no slope." * (0 in interval)]


def notes(model: Model) -> list[str]:
    """Whatever about this fit could be misread, and why any result is undefined."""
    design, found = model.design, []
    if model.ssto == 0:
        found.append(
            f"{design.response} is constant, so there is no variation to explain: "
            "tests of the slope, R² and r are undefined."
        )
    elif model.is_constant:
        found.append(
            f"{design.response} is constant to within rounding: the slope, its test and R² "
            "measure only how the numbers were stored."
        )
    elif model.sse == 0:
        found.append(
            "This is a perfect fit: every residual is 0. The standard errors are 0, "
            "and the tests and intervals say nothing about sampling error."
        )
    elif model.is_perfect:
        found.append(
            "This is a perfect fit to within rounding: the residuals, standard errors and tests "
            "measure only how the numbers were stored."
        )
    if not design.intercept:
        found.append(
            "The model has no intercept, so sums of squares are about 0 and the usual R² is "
            "undefined. The uncentered R² cannot be compared with it."
        )
    found += time_units(model)
    if design.is_transformed:
        found.append(
            f"All results are on the scale of {design.response}. For predictions on the original "
            "scale, use back_transform=True."
        )
    if model.std_errors != "classical":
        found.append(_robust_note(model))
    if model.dataset is None:
        found.append("Residuals, checks and plots need the rows, which summary figures lack.")
    return found


def time_units(model: Model) -> list[str]:
    names = (*model.design.variables, model.design.response)
    return [
        f"{name} is measured in days{' since 1970-01-01' * (clock.kind in ('date', 'datetime'))}."
        for name, clock in zip(names, model.clocks, strict=True)
        if clock is not None
    ]


def _robust_note(model: Model) -> str:
    text = f"Standard errors are {_STD_ERRORS[model.std_errors].format(model.lags)}."
    if math.isnan(model.errors[-1]):
        return f"{text} They are undefined here, because a row has leverage 1."
    if not model.design.terms:
        return text
    wald = statistic_in_words(overall_f_test(model))
    return f"{text} The ANOVA F does not, and is left out; Wald's test gives {wald}."


def _equation_digits(model: Model) -> int:
    """More digits where large terms cancel, so that the equation reproduces the fitted values."""
    reach = abs(model.estimates[0]) if model.design.intercept else 0.0
    return digits_to_resolve(float(reach), (model.ssto / model.n) ** 0.5)


def _slope_test(test: Test, interval: Interval, alpha: float) -> str:
    relation = {"two-sided": "≠", "less": "<", "greater": ">"}[test.alternative]
    decision = "is rejected" if test.rejects(alpha=alpha) else "is not rejected"
    bounds = {
        "less": f"at most {number(interval.high)}",
        "greater": f"at least {number(interval.low)}",
    }
    text = (
        f"Test of slope = {test.null:.15g} against slope {relation} {test.null:.15g}: "
        f"{statistic_in_words(test)}. At the {percent(alpha)} level the critical value is "
        f"{number(test.critical_value(alpha=alpha), 4)}, and the hypothesis {decision}."
    )
    if test.alternative in bounds:
        text += (
            f" With {percent(interval.level)} confidence the slope is {bounds[test.alternative]}."
        )
    return text


def _checks(model: Model, wanted: bool | None) -> Document:
    if model.has_rows_at_hand if wanted is None else wanted:
        return checks_document(check_table(model))
    if wanted is None and model.dataset is not None:
        return [
            Paragraph(
                "The assumptions have not been checked, since that reads the data again. "
                "Call check(), or add --checks on the command line."
            )
        ]
    return []


def _residuals(model: Model) -> Document:
    if not model.has_rows_at_hand:
        return []
    cells = [number(value, 4) for value in five_numbers(model)]
    return [
        Heading("Weighted residuals" if model.is_weighted else "Residuals"),
        Grid(["Min", "Q1", "Median", "Q3", "Max"], [cells], labels=0),
    ]
