"""Rows of diagnostics, and the named tests of the assumptions."""

from collections.abc import Iterable

import polars as pl

from slopewise.inference.records import Test
from slopewise.show.document import Grid
from slopewise.show.numbers import aligned, number
from slopewise.show.tables import statistic_in_words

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
