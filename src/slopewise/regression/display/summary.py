"""The summary of a fit."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from slopewise.advice import Option, Words
from slopewise.errors import SlopewiseError, listed
from slopewise.inference.records import Interval, Test
from slopewise.inference.sentences import bounded
from slopewise.regression.display.meaning import MOST_LEVELS, meaning
from slopewise.regression.display.term_tables import terms_section
from slopewise.regression.display.variables import variables_grid
from slopewise.regression.estimates.anova import anova_table, overall_f_test, relation_test
from slopewise.regression.estimates.coefficients import coefficient_table
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows, five_numbers
from slopewise.show.elements import Elements, Grid, Heading, Paragraph
from slopewise.show.grids import RELATIONS, anova_grid, coefficient_grid, statistic_in_words
from slopewise.show.numbers import counted, digits_to_resolve, number, percent, share
from slopewise.spec.selection import GIVEN_WEIGHTS
from slopewise.spec.spec import Spec
from slopewise.typing import CoefficientFamily

UNCHECKED = Paragraph(
    "The assumptions have not been checked, since that reads the data again. Ask for them with ",
    Option("checks", True),
    ".",
)

_ALONE = Paragraph("The limits in the table hold together. Any in a sentence hold on their own.")
_MOST_COLUMNS_WRITTEN = 12
_STD_ERRORS = {
    "hc1": "HC1, which allow for unequal variance",
    "hc3": "HC3, which allow for unequal variance",
    "hac": "Newey-West (lags={}), which allow for unequal variance and correlated neighbours",
}


class SlopeTest(NamedTuple):
    test: Test
    interval: Interval
    alpha: float


def fit_document(
    model: Model,
    fitted: FittedRows | None,
    level: float,
    *,
    checks: Elements,
    simultaneous: CoefficientFamily | None,
    slope: SlopeTest | None,
) -> Elements:
    together = ", with limits that hold together (Bonferroni)" if simultaneous else ""
    return [
        *opening(model),
        *variables_grid(model),
        *_residuals(fitted),
        Heading(f"Coefficients{together}"),
        coefficient_grid(coefficient_table(model, level, simultaneous), level),
        *terms_section(model, has_checks=bool(checks)),
        Heading("Analysis of variance"),
        anova_grid(anova_table(model)),
        Paragraph(goodness_of_fit(model)),
        *meaning(model, level),
        *([_ALONE] if simultaneous else []),
        *notes(model, fitted),
        *([] if slope is None else [Paragraph(_slope_test(*slope))]),
        *checks,
    ]


def opening(model: Model) -> Elements:
    """The equation and the count of rows, with which everything about a fit begins."""
    return [Heading(equation(model)), Paragraph(rows_used(model))]


def equation(model: Model, digits: int | None = None) -> str:
    """Such as ``Girth = 7.67786 + 0.184632 Volume``."""
    spec = model.spec
    slopes = [f" {term}" for term in spec.columns]
    terms = ["", *slopes] if spec.shows_intercept else slopes
    digits = digits or _equation_digits(model)
    # The many dummies of a category would bury the rest.
    is_long = len(spec.columns) > _MOST_COLUMNS_WRITTEN and spec.intercept
    wide = [t for t in spec.whole_terms if is_long and len(t.positions) > MOST_LEVELS]
    hidden = {j + spec.shows_intercept for term in wide for j in term.positions}
    text = ""
    for j, (estimate, term) in enumerate(zip(model.estimates.tolist(), terms, strict=True)):
        if j in hidden:
            continue
        if text:
            text += f" {'-' if estimate < 0 else '+'} {number(abs(estimate), digits)}{term}"
        else:
            text = f"{spec.response} = {number(estimate, digits)}{term}"
    rest = [f"{len(term.positions):,} terms of {term.label}" for term in wide]
    rest += [] if spec.absorb is None else [f"an intercept for each {spec.absorb}"]
    return " + ".join([text, *rest]) if text else f"{spec.response} = {' + '.join(rest)}"


def rows_used(model: Model) -> str:
    if model.is_from_figures:
        return f"From summary figures of {counted(model.n, 'row')}."
    dropped, text = model.n_dropped - len(model.left_out), f"{counted(model.n, 'row')} used, "
    if rows := model.left_out:
        text += f"row{'s' if rows[1:] else ''} {listed(rows, limit=10)} left out, "
    text += f"{dropped or 'none'} dropped"
    if dropped:
        text += (
            " for a missing value or zero weight" if model.is_weighted else " for a missing value"
        )
    if not model.is_weighted:
        return f"{text}."
    weights = model.spec.weights
    return f"{text}. " + (
        "The rows are weighted." if weights == GIVEN_WEIGHTS else f"Weighted by {weights}."
    )


def goodness_of_fit(model: Model) -> str:
    text = f"s = {number(model.sigma)} on {model.df_error:,} df"
    if not model.spec.intercept:
        return f"{text}, uncentered R² = {share(model.r_squared_uncentered)}"
    if model.spec.columns:
        text += f", R² = {share(model.r_squared)}, adjusted R² = {share(model.adj_r_squared)}"
    if model.intercepts is not None:
        return f"{text}, R² within {model.spec.absorb} = {share(model.r_squared_within)}"
    return text + (f", r = {share(model.r)}" if model.df_regression == 1 else "")


def apa_of_model(model: Model) -> str:
    name = "R²" if model.spec.absorb is None else "within R²"
    explained = f"{name} = {bounded(model.r_squared_within, 2)}, " if model.spec.intercept else ""
    return explained + (relation_test(model) or overall_f_test(model)).apa()


def notes(model: Model, fitted: FittedRows | None) -> list[Paragraph]:
    """Whatever about this fit could be misread, and why any result is undefined."""
    spec, found = model.spec, []
    if model.ssto == 0:
        found.append(
            f"{spec.response} is constant, so there is no variation to explain: "
            "tests of the slope, R² and r are undefined."
        )
    elif model.is_constant:
        found.append(
            f"{spec.response} is constant to within rounding: the slope, its test and R² "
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
    if not spec.intercept:
        found.append(
            "The model has no intercept, so sums of squares are measured from 0 and not from the "
            "mean. The usual R² is undefined. The uncentered R² cannot be compared with it."
        )
    found += time_units(model)
    paragraphs = list(map(Paragraph, found))
    if isinstance(spec.weights, str) and spec.is_line and model.std_errors == "classical":
        relative = "Weights are taken as relative, so the errors are scaled by the scatter, s."
        known = " If each row's error is known, use ", Option("york", is_function=True), "."
        paragraphs.append(Paragraph(relative, *known))
    if spec.is_transformed:
        scale = f"All results are on the scale of {spec.response}."
        advice = " For predictions on the original scale, use ", Option("back_transform", True), "."
        paragraphs.append(Paragraph(scale, *(advice if _can_be_undone(spec) else ())))
    if model.std_errors != "classical":
        paragraphs.append(Paragraph(*_robust_note(model)))
    if fitted is None:
        lacking = (
            "summary figures lack" if model.is_from_figures else "a saved or updated fit lacks"
        )
        paragraphs.append(Paragraph(f"Residuals, checks and plots need the rows, which {lacking}."))
    return paragraphs


def _can_be_undone(spec: Spec) -> bool:
    try:
        spec.original_scale(np.ones(1))
    except SlopewiseError:
        return False
    return True


def time_units(model: Model) -> list[str]:
    return [
        f"{name} is measured in days{' since 1970-01-01' if clock.is_calendar else ''}."
        for name, clock in model.spec.clocks.items()
    ]


def _robust_note(model: Model) -> Words:
    kind, lags, clusters = model.std_errors, model.covariance.lags, model.covariance.clusters
    text = f"Standard errors are {_STD_ERRORS[kind].format(lags)}."
    if clusters is not None:
        method = "Stata's sandwich" if kind == "hc1" else "the jackknife"
        text = (
            f"Standard errors allow for correlation within the {clusters:,} clusters of "
            f"{model.spec.cluster}, by {method}, on {clusters - 1:,} df."
        )
    elif kind == "hac" and lags is None:
        text = (
            "Standard errors are Newey-West after prewhitening, which allow for unequal variance "
            f"and correlated neighbours, on {model.coefficient(-1).df:g} df."
        )
    undefined = list(itertools.compress(model.spec.coefficient_names, np.isnan(model.errors)))
    if undefined and (needed := model.covariance.needed) is not None:
        return (
            f"{text} They are undefined for {listed(undefined, limit=3)}, which cannot be "
            f"estimated without some one cluster, such as {needed}. ",
            Option("std_errors", "hc1"),
            " gives a figure for every coefficient, which for these is far too small.",
        )
    if undefined and clusters is not None:
        names = listed(undefined, limit=3)
        return (
            f"{text} They are undefined for {names}: each compares whole clusters, one to one.",
        )
    if undefined:
        return (f"{text} They are undefined here, because a row has leverage 1.",)
    if not model.spec.columns:
        return (text,)
    wald, text = overall_f_test(model), f"{text} The ANOVA F does not, and is left out"
    if math.isnan(wald.statistic) and clusters is not None and model.sse > 0:
        return (f"{text}. There are too few clusters to test so many coefficients together.",)
    return (f"{text}; Wald's test gives {statistic_in_words(wald)}.",)


def _equation_digits(model: Model) -> int:
    """More digits where large terms cancel, so that the equation reproduces the fitted values."""
    reach = abs(model.estimates[0]) if model.spec.shows_intercept else 0.0
    return digits_to_resolve(float(reach), (model.ssto / model.n) ** 0.5)


def _slope_test(test: Test, interval: Interval, alpha: float) -> str:
    relation = RELATIONS[test.alternative]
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


def _residuals(fitted: FittedRows | None) -> Elements:
    if fitted is None or not fitted.is_at_hand:
        return []
    cells = [number(value, 4) for value in five_numbers(fitted)]
    return [
        Heading("Weighted residuals" if fitted.model.is_weighted else "Residuals"),
        Grid(["Min", "Q1", "Median", "Q3", "Max"], [cells], labels=0),
    ]
