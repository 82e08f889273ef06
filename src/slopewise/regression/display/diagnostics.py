"""Rows of diagnostics, and the named tests of the assumptions."""

from collections.abc import Iterable, Sequence

import polars as pl

from slopewise.inference.records import Test
from slopewise.regression.display.summary import opening
from slopewise.regression.model.model import Model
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


def rows_grid(table: pl.DataFrame) -> Grid:
    """The main columns of ``diagnostics()`` or ``unusual()``."""
    columns = {"Row": [str(row) for row in table["row"]]}
    for name, heading in _HEADINGS.items():
        digits = 6 if name == "fitted" else 4 if name == "residual" else 3
        cells = (
            aligned(table[name], digits)
            if name == "fitted"
            else [number(v, digits) for v in table[name]]
        )
        columns[heading] = cells
    if "reason" in table.columns:
        columns["Reason"] = table["reason"].to_list()
    return Grid.of(dict(columns), prose="reason" in table.columns)


def tests_grid(tests: Iterable[Test]) -> Grid:
    return Grid(["", ""], [[test.method, statistic_in_words(test)] for test in tests], labels=2)


def diagnosis_document(
    model: Model,
    checks: Elements,
    tests: Sequence[Test],
    unusual: pl.DataFrame,
    every_row: pl.DataFrame | None,
) -> Elements:
    elements = [*opening(model), *checks]
    if tests:
        elements += [Heading("Tests, each on the residuals as they stand"), tests_grid(tests)]
    elements.append(Heading("Unusual rows, counting from 0"))
    elements.append(rows_grid(unusual) if len(unusual) else Paragraph("None."))
    if every_row is not None:
        elements += [Heading("Every row"), rows_grid(every_row)]
    return elements
