"""The summary of a Deming or a Theil-Sen line."""

import math

import polars as pl

from slopewise.lab.lines.line import OtherLine
from slopewise.regression.display.summary import rows_used, time_units
from slopewise.regression.model.model import Model
from slopewise.show.elements import Elements, Grid, Heading, Paragraph
from slopewise.show.grids import grid_of
from slopewise.show.numbers import counted, digits_to_resolve, number, percent

DEMING, THEIL_SEN = "Deming", "Theil-Sen"


def line_document(line: OtherLine, level: float, notes: list[str]) -> Elements:
    model, table = line.least_squares, line.coefficients(level)
    usual = f"Least squares gives the slope {number(model.estimates[1])}."
    return [
        Heading(f"{line.method} line: {line_equation(line)}"),
        Paragraph(rows_used(model)),
        Heading("Coefficients"),
        line_grid(table, _level_reached(line, level)),
        Paragraph(" ".join([*notes, usual, *time_units(model)])),
    ]


def line_grid(coefficients: pl.DataFrame, level: float) -> Grid:
    errors = ["Std. error"] if "std_error" in coefficients else []
    header = ["Term", "Estimate", *errors, f"{percent(level)} low", f"{percent(level)} high"]
    return grid_of(coefficients)._replace(header=header)


def line_equation(line: OtherLine) -> str:
    return equation_of(line.least_squares, line.intercept.estimate, line.slope.estimate)


def equation_of(model: Model, intercept: float, slope: float) -> str:
    """Another line through the rows of this model."""
    digits = digits_to_resolve(intercept, (model.ssto / model.n) ** 0.5)
    return (
        f"{model.spec.response} = {number(intercept, digits)} {'-' if slope < 0 else '+'} "
        f"{number(abs(slope), digits)} {model.spec.columns[0]}"
    )


def deming_notes(line: OtherLine, sd_x: float, sd_y: float) -> list[str]:
    model = line.least_squares
    notes = [
        f"The errors of measurement have standard deviations {number(sd_x)} in "
        f"{model.spec.columns[0]} and {number(sd_y)} in {model.spec.response}"
        + (", so this is orthogonal regression" if sd_x == sd_y else "")
        + f". Standard errors are the jackknife's, on {model.df_error:,} df."
    ]
    if math.isnan(line.slope.interval().low):
        notes.append("They are undefined, because leaving out one row leaves a vertical line.")
    return notes


def rank_notes(line: OtherLine, pairs: int, level: float, *, is_widened: bool) -> list[str]:
    notes = [
        f"The slope is the median of those of {counted(pairs, 'pair')} of rows, and the intercept "
        "is the median of y − b₁x. The intervals are from ranks."
    ]
    if is_widened:
        notes.append(
            f"So many values of {line.least_squares.spec.response} tie that the median is pulled "
            "towards 0 or a round slope. The intervals are widened to allow for that."
        )
    if _level_reached(line, level) < level:
        notes.append(f"So few rows cannot give {percent(level)} confidence.")
    return notes


def _level_reached(line: OtherLine, level: float) -> float:
    reached = line.slope.interval(level=level).level
    return level if reached == level else math.floor(1000 * reached + 1e-9) / 1000
