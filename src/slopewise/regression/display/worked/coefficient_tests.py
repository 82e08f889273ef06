"""The test and the interval for each coefficient."""

import math
from dataclasses import replace

from slopewise.inference.records import Test
from slopewise.regression.display.worked.figures import Figures, Question
from slopewise.show.elements import Elements, Heading, Paragraph
from slopewise.show.numbers import counted, number, percent
from slopewise.show.worked.decisions import (
    critical_value,
    decision,
    hypotheses,
    interval_steps,
    limit_quantities,
)
from slopewise.show.worked.formula import Quantity
from slopewise.show.worked.steps import Step
from slopewise.typing import Alternative

MOST_COEFFICIENTS = 12

_COMPARISONS = {"two-sided": "differs from", "less": "is less than", "greater": "is greater than"}


def coefficient_inference(f: Figures, question: Question) -> Elements:
    """The slopes come first, as they are what is usually asked about."""
    first = int(f.model.spec.intercept)
    positions = [*range(first, f.model.p), *range(first)]
    steps = [step for j in positions[:MOST_COEFFICIENTS] for step in _inference(f, j, question)]
    if rest := len(positions[MOST_COEFFICIENTS:]):
        steps.append(Paragraph(f"The same steps apply to {counted(rest, 'further coefficient')}."))
    return steps


def _inference(f: Figures, position: int, question: Question) -> Elements:
    spec, estimate = f.model.spec, f.model.coefficient(position)
    b, error, beta = f.b[position], f.errors[position], f"β{f.indexes[position]}"
    is_side_issue = position == 0 and spec.intercept and spec.columns
    null = 0 if is_side_issue else question.null
    alternative = "two-sided" if is_side_issue else question.alternative

    test = estimate.test(null, alternative=alternative)
    statistic = Quantity("t*", test.statistic)
    gap = b - Quantity(f"{beta}₀", float(null), 15) if null else b
    subject = _subject(f, position)
    interval = estimate.interval(level=question.level, alternative=alternative)
    multiplier = _multiplier(test, question.level)
    low, high = (end.shown() for end in limit_quantities(interval))
    where = {"less": f"at most {high}", "greater": f"at least {low}"}.get(
        alternative, f"between {low} and {high}"
    )
    steps: Elements = [
        Heading(f"The test and the interval for {subject}"),
        hypotheses(beta, null, alternative),
        Step(statistic, gap / error),
        *decision(
            test,
            statistic,
            question.alpha,
            f"{subject} {_COMPARISONS[alternative]} {number(null, 15)}",
        ),
    ]
    if math.isnan(error.value):
        return steps
    return [
        *steps,
        Paragraph(f"The {percent(question.level)} interval has this multiplier and these limits."),
        Step(multiplier),
        *interval_steps(b, multiplier * error, interval),
        Paragraph(f"With {percent(question.level)} confidence, {subject} is {where}."),
    ]


def _multiplier(test: Test, level: float) -> Quantity:
    """The upper quantile, even for a test of the lower tail."""
    side: Alternative = "two-sided" if test.alternative == "two-sided" else "greater"
    return critical_value(replace(test, alternative=side), 1 - level)


def _subject(f: Figures, position: int) -> str:
    spec = f.model.spec
    if position == 0 and spec.intercept:
        return "the intercept" if spec.columns else f"the mean of {spec.response}"
    if len(spec.columns) == 1:
        return "the slope"
    return f"the coefficient of {spec.coefficient_names[position]}"
