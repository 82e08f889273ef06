"""The summary of a comparison of two methods."""

import math

import polars as pl

from slopewise.advice import Option, Words
from slopewise.inference.records import Test
from slopewise.lab.agreement import Differences
from slopewise.lab.display.line_summary import line_equation, line_grid
from slopewise.lab.lines.line import OtherLine
from slopewise.regression.checks.spread import spread_of
from slopewise.regression.display.summary import rows_used
from slopewise.show.elements import Elements, Heading, Paragraph
from slopewise.show.grids import grid_of, statistic_in_words
from slopewise.show.numbers import number, p_roughly, percent

_ROUNDING = 1e-12
_FEW_SAMPLES = 40  # which CLSI EP09 asks for


def methods_document(
    line: OtherLine,
    error_sizes: tuple[float, float],
    cusum: Test | None,
    bias: pl.DataFrame | None,
    differences: Differences,
    level: float,
) -> Elements:
    model, limits = line.least_squares, [f"{percent(level)} low", f"{percent(level)} high"]
    x, y = model.spec.columns[0], model.spec.response
    elements: Elements = [
        Heading(f"{line.method}: {line_equation(line)}"),
        Paragraph(f"{rows_used(model)} {_verdict(line, level)}"),
        line_grid(line.coefficients(level), level),
        Paragraph(_of_the_line(line, error_sizes, cusum, level)),
    ]
    if bias is not None:
        grid = grid_of(bias, digits=4)._replace(header=[x, "Bias", "Bias, %", *limits])
        least, greatest = model.range_of(x)
        elements += [Heading("Bias at decision levels"), grid]
        if not bias["at"].is_between(least, greatest).all():
            within = f"from {number(least)} to {number(greatest)}"
            elements.append(Paragraph(f"The samples run only {within}: beyond is extrapolation."))
    unit = ", in percent of their mean" if differences.scale == "percent" else ""
    table = differences.table(level)
    table = table.with_columns(
        quantity=pl.Series([name.capitalize() for name in table["quantity"]])
    )
    return [
        *elements,
        Heading(f"Agreement (Bland-Altman): {y} − {x}{unit}"),
        grid_of(table, digits=4)._replace(header=["", "Estimate", *limits]),
        Paragraph(*_of_the_differences(differences, level)),
    ]


def _verdict(line: OtherLine, level: float) -> str:
    intercept, slope = (each.interval(level=level) for each in (line.intercept, line.slope))
    if not all(map(math.isfinite, [*intercept, *slope])):
        return "So few samples can neither show a bias nor rule one out."
    y, sentences = line.least_squares.spec.response, []
    reach = max(map(abs, line.least_squares.range_of(line.least_squares.spec.columns[0])))
    could_be_1 = 1 in slope or abs(line.slope.estimate - 1) < _ROUNDING
    could_be_0 = 0 in intercept or abs(line.intercept.estimate) < _ROUNDING * reach
    if could_be_1:
        sentences.append("There is no sign of a proportional bias: the slope could be 1.")
    else:
        excess = 100 * (line.slope.estimate - 1)
        sentences.append(
            f"There is a proportional bias: {y} rises {number(abs(excess), 3)}% "
            f"{'faster' if excess > 0 else 'slower'}, and the slope's interval excludes 1."
        )
    if could_be_0:
        sentences.append("There is no sign of a constant bias: the intercept could be 0.")
    else:
        offset = number(line.intercept.estimate, 3)
        sentences.append(f"There is a constant bias of {offset}: its interval excludes 0.")
    if (could_be_1 or could_be_0) and line.least_squares.n < _FEW_SAMPLES:
        sentences.append(f"With fewer than {_FEW_SAMPLES} samples, a bias is easily missed.")
    return " ".join(sentences)


def _of_the_line(
    line: OtherLine, error_sizes: tuple[float, float], cusum: Test | None, level: float
) -> str:
    if cusum is None:
        kind = "of constant size" if line.method == "Deming" else "in proportion to the level"
        sizes = " : ".join(number(size, 4) for size in error_sizes)
        return (
            f"The errors of x and y are taken to be {kind}, and as {sizes}. The intervals are "
            "the jackknife's."
        )
    evidence = f"cusum {number(cusum.statistic, 3)}, {p_roughly(cusum.p_value)}"
    if cusum.rejects(alpha=1 - level):
        return (
            f"The relation is not straight ({evidence}), so the line and its verdict do not hold."
        )
    is_plain = line.intercept.interval().method == line.slope.interval().method
    how = "The intervals are from ranks" + (
        "" if is_plain else ", but the intercept's is a bootstrap's, since x has both signs"
    )
    return f"{how}. There is no sign of a curve ({evidence})."


def _of_the_differences(differences: Differences, level: float) -> Words:
    fitted = differences.line()
    words: Words = (
        "The limits are the bias ± 1.96 standard deviations. They estimate the range that holds "
        "95% of differences.",
    )
    if fitted.model.is_perfect and not fitted.model.estimates[1]:
        return words
    trend, alpha = fitted.model.coefficient(1), 1 - level
    evidence = statistic_in_words(trend.test())
    if trend.test().rejects(alpha=alpha):
        way = "rise" if trend.estimate > 0 else "fall"
        words += (
            f" But the differences {way} with the level ({evidence}), so no one pair suits all.",
        )
    else:
        words += (f" There is no sign of a trend in the differences ({evidence}).",)
    if fitted.model.is_perfect:
        return words
    spread = spread_of(fitted)
    if not (test := spread.test(studentized=True)).rejects(alpha=alpha):
        return words
    is_growing = spread.trend > 0
    evidence = p_roughly(test.p_value)
    words += (f" Their spread {'grows' if is_growing else 'shrinks'} with the level ({evidence}).",)
    if is_growing == (differences.scale == "difference") and (differences.means > 0).all():
        words += " Try ", Option("scale", "percent" if is_growing else "difference"), "."
    return words
