"""The checks in words: what was seen, and which results it puts in doubt."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from slopewise.inference.result_table import result_table
from slopewise.regression.checks.assess import Assessment, assess
from slopewise.regression.checks.independence import is_panel
from slopewise.regression.checks.verdicts import Check, Name
from slopewise.regression.display.named_rows import RowNames
from slopewise.regression.estimates.terms.inflation import Inflation, inflated
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows
from slopewise.show.elements import Elements, Grid, Heading, Paragraph
from slopewise.show.numbers import in_a_list, number, p_roughly
from slopewise.sources.places import opening_words

TITLES: dict[Name, str] = {
    "linearity": "Linearity",
    "constant_variance": "Constant variance",
    "normality": "Normality",
    "independence": "Independence",
    "outliers": "Outliers",
    "influence": "Influence",
    "collinearity": "Collinearity",
}
_FAULTS: dict[Name, str] = {
    "linearity": "a curve",
    "constant_variance": "unequal spread",
    "normality": "non-normal errors",
    "independence": "correlated neighbours",
    "outliers": "an outlier",
    "influence": "a row that steers the fit",
}
_WEAK_BELOW = 20  # rows
_MOST_TERMS_NAMED = 6
_SMALL_CURVE = 0.05  # of SSE


class Findings(NamedTuple):
    """An assessment, with the words for each of its checks."""

    assessment: Assessment
    texts: list[str]
    names: RowNames
    notes: tuple[Check, ...] = ()
    """About the predictors. They break no assumption, and are there only if they matter."""

    @property
    def checks(self) -> list[Check]:
        return [*self.assessment.checks, *self.notes]

    @property
    def is_perfect(self) -> bool:
        return self.checks[0].detail == "perfect fit"

    def table(self) -> pl.DataFrame:
        checks = self.checks
        return result_table(
            {
                "check": [check.name for check in checks],
                "method": [check.method for check in checks],
                "statistic": np.array([check.statistic for check in checks]),
                "p_value": np.array([check.p_value for check in checks]),
                "concern": [check.concern for check in checks],
                "finding": self.texts,
                "verdict": [check.verdict for check in checks],
                "rows": pl.Series(
                    [sorted(check.rows) for check in checks], dtype=pl.List(pl.Int64)
                ),
            }
        )

    def elements(self) -> Elements:
        """The findings, with concerns marked. A perfect fit has the same for all six, said once."""
        if self.is_perfect:
            return [Heading("Checks"), Paragraph(self.texts[0])]
        rows = [
            ["!" if check.concern else "", TITLES[check.name], text]
            for check, text in zip(self.checks, self.texts, strict=True)
        ]
        heading = "Checks (! marks a concern)" if self.assessment.concerns else "Checks"
        return [Heading(heading), Grid(["", "", ""], rows, labels=2, prose=True)]


def findings_of(fitted: FittedRows, order_by: Any = None) -> Findings:
    assessment = assess(fitted, order_by)
    order = "row order" if order_by is None else "the order given"
    if order_by is None and is_panel(fitted):
        order = f"row order within each {fitted.model.spec.absorb}"
    order = f"order of {order_by}" if isinstance(order_by, str) else order
    names = RowNames(
        fitted, [*(check.rows for check in assessment.checks), assessment.doubtful_rows]
    )
    context = _Context(assessment, order, names)
    texts = [_finding(context, check) for check in assessment.checks]
    if not (found := inflated(fitted.model)):
        return Findings(assessment, texts, names)
    note = Check("collinearity", "note", "variance inflation", found[0].factor)
    return Findings(
        assessment, [*texts, collinearity_in_words(fitted.model, found)], names, (note,)
    )


def collinearity_in_words(model: Model, found: list[Inflation]) -> str:
    labels = [label for each in found for label in each.labels]
    if len(labels) > _MOST_TERMS_NAMED:
        labels[_MOST_TERMS_NAMED - 1 :] = [f"{len(labels) - _MOST_TERMS_NAMED + 1:,} more"]
    worst, absorbed = found[0].factor, model.spec.absorb
    is_plain = all(len(term.names) == len(term.positions) == 1 for term in model.spec.whole_terms)
    apart = "" if is_plain else " for a column, interactions aside"
    others = "the other terms" if absorbed is None else f"{absorbed} and the other terms"
    return (
        f"{in_a_list(labels)} can nearly be computed from {others} (VIF up to "
        f"{number(worst, 3)}{apart}), "
        f"so standard errors are up to {number(math.sqrt(worst), 3)} times what they would be. "
        "Single coefficients say little. Predictions within the data are not harmed."
    )


def leading_name(model: Model) -> str:
    """What to call the coefficient by which a change is shown."""
    if model.df_regression < 2:
        return "the slope" if model.df_regression else "the mean"
    return f"the coefficient of {model.spec.columns[0]}"


class _Context(NamedTuple):
    assessment: Assessment
    order: str
    """Words for the order in which independence was judged."""
    names: RowNames

    @property
    def model(self) -> Model:
        return self.assessment.fitted.model


def _finding(context: _Context, check: Check) -> str:
    model, is_of_order = context.model, check.name == "independence"
    fault = f"{_FAULTS[check.name]} in {context.order}" if is_of_order else _FAULTS[check.name]
    evidence = "" if math.isnan(check.p_value) else f" ({p_roughly(check.p_value)})"
    where = f", in {context.names(check.rows)}" if check.rows else ""
    match check.verdict, check.detail:
        case "concern", _:
            return _CONCERNS[check.name](context, check, evidence)
        case "allowed for", _:
            return f"There are signs of {fault}{evidence}, which these standard errors allow for."
        case "note", "slight":
            return f"A trace of {fault}{evidence}{where}, too slight to matter."
        case "note", "weak":
            chance = "such as chance often gives among six checks"
            return f"A weak sign of {fault}{evidence}{where}, {chance}."
        case "note", "few replicates":
            return (
                "Rows with the same predictors agree more closely than the rest. They are too few, "
                "or too much alike, to show a curve: see whether some were entered twice."
            )
        case "note", "correlated":
            clusters = f"the clusters of {model.spec.cluster}"
            return f"The rows seem to bend, but no more than {clusters} could by chance{evidence}."
        case "note", _:
            up_to, verb = ("up to ", "are") if check.rows[1:] else ("", "is")
            distance = f"Cook's distance {up_to}{number(check.statistic, 2)}"
            return f"{_large_say(context, check.rows)} ({distance}), but {verb} not clearly wrong."
        case _, "perfect fit":
            return "The fit is perfect, to within rounding, so there are no errors to check."
        case _, "few rows":
            return f"Cannot tell: too few rows to show {fault}."
        case _, "no order":
            return "Not assessed: this source does not keep its rows in order."
        case _, "many levels":
            within = f"Errors within a level of {model.spec.absorb} may well be correlated."
            return f"Not assessed, with so many levels. {within}"
        case _, "few values" if not model.spec.columns:
            return "Does not apply: the model has no predictor."
        case _, "few values":
            return f"Cannot tell: the predictors take too few values to show {fault}."
    is_weak = model.n < _WEAK_BELOW and check.name == "linearity"
    weak = f", though {model.n} rows can show only a strong one" if is_weak else ""
    return f"No sign of {fault}{evidence}{weak}."


def _curve(context: _Context, check: Check, evidence: str) -> str:
    if check.detail == "offset":
        return f"The data miss the origin{evidence}, so slopes and predictions are biased."
    seen = f"The relation is curved{f' in {check.column}' if check.column else ''}"
    if check.detail == "replicates":
        seen = "The means of the replicates miss the fit"
    if _has_only_levels(context.model):
        seen = "The effects do not simply add up, as if an interaction were missing"
    return (
        f"{seen}{evidence}, which accounts for {check.effect:.0%} of the error sum of squares. "
        f"Slopes and predictions are {'a little ' if check.effect < _SMALL_CURVE else ''}biased."
    )


def _has_only_levels(model: Model) -> bool:
    terms = model.spec.terms
    owners = enumerate(term for term in terms for _ in term.columns)
    return all(not term.expressions or model.is_indicator(j) for j, term in owners)


def _spread(context: _Context, check: Check, evidence: str) -> str:
    model = context.model
    trend = "changes with the predictors"
    if model.df_regression == 1 and not check.effect:
        trend = f"differs between the middle and the ends of {model.spec.columns[0]}"
    elif model.df_regression == 1:
        trend = f"{'grows' if check.effect > 0 else 'shrinks'} with {model.spec.columns[0]}"
    return f"The spread {trend}{evidence}, so intervals and p-values are in doubt."


def _shape(context: _Context, check: Check, evidence: str) -> str:
    shape = f"are skewed to the {'right' if check.effect > 0 else 'left'}"
    if math.isinf(check.effect):
        shape = f"have {'heavier' if check.effect > 0 else 'lighter'} tails than a normal curve"
    is_long = context.model.n >= 30
    others = "the coefficients' much less so" if is_long else "with so few rows, all others too"
    return f"The residuals {shape}{evidence}. Prediction intervals are in doubt; {others}."


def _neighbours(context: _Context, check: Check, evidence: str) -> str:
    cause = ""
    if (cluster := context.model.spec.cluster) is not None:
        cause = f" Neighbours are seldom in one cluster of {cluster}, so those do not allow for it."
    if check.detail == "sorted":
        cause = (
            f" The rows are sorted by {context.model.spec.response}, which alone would cause this: "
            "it matters only if they are a series in time."
        )
    return (
        f"In {context.order}, neighbouring residuals have correlation {check.effect:.2f}"
        f"{evidence}, so intervals are likely too {'narrow' if check.effect > 0 else 'wide'}."
        f"{cause}"
    )


def _outliers(context: _Context, check: Check, evidence: str) -> str:
    verb, total = "lie" if check.rows[1:] else "lies", context.assessment.strays
    rows = opening_words(context.names(check.rows))
    if total > len(check.rows):
        rows = f"{total:,} rows, such as {context.names(check.rows[:3], values=False)},"
    return f"{rows} {verb} far from the fit of the other rows{evidence}."


def _influence(context: _Context, check: Check, evidence: str) -> str:
    assessment = context.assessment
    (outliers,) = (each for each in assessment.checks if each.name == "outliers")
    rows = context.names(check.rows, values=not set(check.rows) <= set(outliers.rows))
    seen = f"The fit is steered by {rows} (Cook's distance {number(check.statistic, 3)})."
    if check.detail == "leverage":
        lever, *others = check.rows
        seen = (
            f"The fit rests on {context.names([lever])}, which is far from all others "
            f"(leverage {check.effect:.3g})."
        )
        if others:
            seen += f" {_large_say(context, others)} too."
    if assessment.trimmed is None and check.effect == 1:
        return f"{seen} Without it the model cannot be fitted."
    return seen


def _large_say(context: _Context, rows: Sequence[int]) -> str:
    return f"{opening_words(context.names(rows))} {'have' if rows[1:] else 'has'} a large say"


_CONCERNS: dict[Name, Callable[[_Context, Check, str], str]] = {
    "linearity": _curve,
    "constant_variance": _spread,
    "normality": _shape,
    "independence": _neighbours,
    "outliers": _outliers,
    "influence": _influence,
}
