"""Rows of diagnostics, and the named tests of the assumptions."""

from collections.abc import Iterable, Sequence

import polars as pl

from slopewise.inference.records import Test
from slopewise.regression.checks.box_cox import PowerProfile
from slopewise.regression.display.summary import opening
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows
from slopewise.show.elements import Elements, Grid, Heading, Paragraph
from slopewise.show.grids import statistic_in_words
from slopewise.show.numbers import aligned, number

_HEADINGS = {
    "fitted": "Fitted",
    "residual": "Residual",
    "studentized_deleted": "Deleted t",
    "leverage": "Leverage",
    "cooks_distance": "Cook's D",
}


def rows_grid(table: pl.DataFrame, fitted: FittedRows) -> Grid:
    """The main columns of ``diagnostics()`` or ``unusual()``."""
    columns = {"Row": [str(row) for row in table["row"]]}
    if len(fitted.dataset.paths) == 1 and "line" in {*table.columns} - {
        *fitted.model.spec.used_columns
    }:
        columns["Line"] = [str(line) for line in table["line"]]
    labels = len(columns)
    for name, heading in _HEADINGS.items():
        digits = 6 if name == "fitted" else 4
        cells = (
            aligned(table[name], digits)
            if name == "fitted"
            else [number(v, digits) for v in table[name]]
        )
        columns[heading] = cells
    if "reason" in table.columns:
        columns["Reason"] = table["reason"].to_list()
    return Grid.of(dict(columns), labels, prose="reason" in table.columns)


def tests_grid(tests: Iterable[Test]) -> Grid:
    rows = []
    for test in tests:
        name = test.method + (", one-sided" if test.distribution == "D" else "")
        rows.append([name, statistic_in_words(test)])
    return Grid(["", ""], rows, labels=2)


def box_cox_document(model: Model, powers: PowerProfile) -> Elements:
    name, power = model.spec.response, powers.suggested
    low, high = (number(end, 3) for end in powers.interval())
    usual = {
        1: "to leave it as it is",
        0: "its logarithm",
        0.5: "its square root",
        -1: "its reciprocal",
    }
    advice = f"The simplest choice within it is λ = {power:g}: {usual.get(power, 'that power')}."
    if power == powers.estimate:
        advice = "No round power lies within it."
    return [
        Heading(f"Box-Cox: the most likely power of {name} is λ = {number(powers.estimate, 3)}"),
        Paragraph(f"Its 95% interval is {low} to {high}. {advice}"),
    ]


def diagnosis_document(
    fitted: FittedRows,
    checks: Elements,
    tests: Sequence[Test],
    unusual: pl.DataFrame,
    every_row: pl.DataFrame | None,
) -> Elements:
    elements = [*opening(fitted.model), *checks]
    if tests:
        elements += [Heading("Tests, each on the residuals as they stand"), tests_grid(tests)]
    elements.append(Heading("Unusual rows, counting from 0"))
    elements.append(rows_grid(unusual, fitted) if len(unusual) else Paragraph("None."))
    if every_row is not None:
        elements += [Heading("Every row"), rows_grid(every_row, fitted)]
    return elements
