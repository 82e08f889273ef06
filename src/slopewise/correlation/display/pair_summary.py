"""The summary of a correlation."""

import bisect
import math
from collections.abc import Sequence

from slopewise.correlation.coefficients.pair import Pair
from slopewise.inference.records import Interval, Test
from slopewise.show.elements import Elements, Grid, Heading, Paragraph
from slopewise.show.grids import statistic_in_words
from slopewise.show.numbers import counted, in_a_list, number, percent, share
from slopewise.typing import Method

NAMES = {"pearson": "Pearson's r", "spearman": "Spearman's r_s", "kendall": "Kendall's tau-b"}
COMPARISONS = {"two-sided": "is not", "less": "is below", "greater": "is above"}

_STRENGTHS = ("negligible", "weak", "moderate", "strong", "very strong")
# Where each word begins, by a common rule of thumb. For normal data, τ = 2·arcsin(ρ)/π.
_STEPS = (0.1, 0.4, 0.7, 0.9)
_KENDALL_STEPS = tuple(2 * math.asin(step) / math.pi for step in _STEPS)


def correlation_document(pair: Pair, test: Test, intervals: list[Interval]) -> Elements:
    """The first of the intervals is the one to trust."""
    association, interval = pair.association, intervals[0]
    opening: Elements = [Heading(headline(pair)), Paragraph(pairs_used(pair))]
    if pair.constant:
        return [*opening, Paragraph(why_undefined(pair))]
    hypothesis = f"Test of {number(test.null)}"
    if test.alternative != "two-sided":
        hypothesis += f" against {test.alternative}"
    rows = [
        *((f"{percent(each.level)} interval", _with_method(each)) for each in intervals),
        (hypothesis, f"{statistic_in_words(test)} ({test.method})"),
    ]
    if association.method == "pearson" and pair.dataset is not None and not pair.given:
        rows.append(("Covariance", number(association.covariance) + _in_days(pair)))
    return [
        *opening,
        Grid(["", ""], rows, prose=True),
        Paragraph(f"{_meaning(pair, test, interval)} {caution(association.method)}"),
        *map(Paragraph, _notes(pair)),
    ]


def headline(pair: Pair) -> str:
    """Such as ``Height and Volume: Pearson's r = 0.5982``."""
    association = pair.association
    value = "is undefined" if pair.constant else f"= {share(association.estimate)}"
    name = f"{'partial ' if pair.given else ''}{NAMES[association.method]}"
    return f"{' and '.join(pair.names)}{given_in_words(pair.given)}: {name} {value}"


def given_in_words(given: Sequence[str]) -> str:
    return f", given {in_a_list([*given])}" if given else ""


def pairs_used(pair: Pair) -> str:
    pairs = counted(pair.association.n, "pair")
    if pair.dataset is None:
        return f"From summary figures of {pairs}."
    dropped = (
        f"{pair.n_dropped:,} dropped for a missing value" if pair.n_dropped else "none dropped"
    )
    return f"{pairs} used, {dropped}."


def why_undefined(pair: Pair) -> str:
    names = pair.constant
    return (
        f"{' and '.join(names)} {'is' if len(names) == 1 else 'are'} constant. A correlation "
        "needs both variables to vary, so it and its test and interval are undefined."
    )


def _with_method(interval: Interval) -> str:
    is_given = not math.isnan(interval.low)
    return f"{from_and_to(interval)} ({interval.method})" if is_given else interval.method


def from_and_to(interval: Interval) -> str:
    low, high = share(interval.low), share(interval.high)
    for digits in range(5, 18):
        if low != high:
            break
        low, high = number(interval.low, digits), number(interval.high, digits)
    return f"{low} to {high}"


def caution(method: Method) -> str:
    if method == "pearson":
        return "r measures only straight-line association, and does not show cause."
    return "Ranks measure only a steady rise or fall, and do not show cause."


def _meaning(pair: Pair, test: Test, interval: Interval) -> str:
    association, (x, y) = pair.association, pair.names
    steps = _KENDALL_STEPS if association.method == "kendall" else _STEPS
    step = bisect.bisect(steps, abs(association.estimate))
    strength = "perfect" if association.unexplained == 0 else _STRENGTHS[step]
    sign, side = ("positive", "higher") if association.estimate > 0 else ("negative", "lower")
    if association.estimate == 0:
        sentence = "In this sample the correlation is zero."
    elif step == 0:
        sentence = f"In this sample the correlation is {sign} but negligible."
    else:
        sentence = (
            f"In this sample the correlation is {strength} and {sign}: "
            f"where {x} is higher{' and the given columns are the same' if pair.given else ''}, "
            f"{y} tends to be {side}."
        )
    is_open = test.p_value > 1 - interval.level if test.null == 0 else 0 in interval
    if is_open and test.alternative == "two-sided":
        sentence += " The data are also consistent with no correlation."
    return sentence


def _notes(pair: Pair) -> list[str]:
    association, found = pair.association, []
    if math.isinf(association.z_std_error()[0]):
        found.append(f"With only {association.n} pairs, the interval rules nothing out.")
    elif association.method == "pearson" and association.unexplained == 0:
        found.append(
            "The rows lie exactly on a line, so the test and the interval say nothing about "
            "sampling error."
        )
    return found


def _in_days(pair: Pair) -> str:
    times = [name for name, clock in zip(pair.names, pair.clocks, strict=True) if clock]
    return f", with {' and '.join(times)} in days" if times else ""
