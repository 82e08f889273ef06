"""``slopewise diagnose``."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import click
import polars as pl

from slopewise.cli.model_options import ModelOptions, model_options
from slopewise.cli.options import require_unused
from slopewise.cli.output import Format, format_option, show
from slopewise.errors import SlopewiseError
from slopewise.inference.records import Test
from slopewise.regression.display.diagnostics import rows_grid, tests_grid
from slopewise.regression.display.findings import checks_document
from slopewise.regression.display.summary import equation, rows_used
from slopewise.regression.fit import Fit
from slopewise.regression.model.influence import diagnostics_batches
from slopewise.show.document import Document, Heading, Paragraph
from slopewise.show.export import csv_pieces, json_pieces, write_tables

_MOST_ROWS_SHOWN = 200


@click.command("diagnose")
@model_options()
@click.option("--unusual", is_flag=True, help="Give only the rows that stand out.")
@click.option("--limit", type=click.IntRange(1), default=20, help="The most unusual rows to give.")
@click.option("--order-by", metavar="COLUMN", help="Judge independence in this column's order.")
@click.option("-o", "--output", type=Path, help="Write the rows to a .csv or .parquet file.")
@format_option
def command(
    model: ModelOptions,
    unusual: bool,
    limit: int,
    order_by: str | None,
    output: Path | None,
    form: Format,
) -> None:
    """Check the assumptions, and give each row's residuals and influence.

    Text has the checks, the named tests and the unusual rows, and every row of a small table. CSV,
    JSON and --output have all the measures of every row, and stream, whatever the size.

    \b
    Examples:
      slopewise diagnose example:trees -y Girth -x Volume
      slopewise diagnose example:anscombe -y y3 -x x3 --unusual --format csv
      slopewise diagnose example:cars -y dist -x speed -o rows.parquet
    """
    if output is not None:
        require_unused("--output", "form")
    fit = model.fit()
    if output is None and form in ("text", "markdown"):
        rows = fit.unusual(limit)
        show(form, lambda: _document(fit, rows, order_by, every_row=not unusual), rows)
        return
    require_unused("A table of rows", "order_by")
    tables = [fit.unusual(limit)] if unusual else diagnostics_batches(fit._model)
    if output is not None:
        write_tables(tables, output, inputs=fit._inputs())
        return
    for piece in (csv_pieces if form == "csv" else json_pieces)(tables):
        click.echo(piece, nl=False)


def _document(
    fit: Fit, unusual: pl.DataFrame, order_by: str | None, *, every_row: bool
) -> Document:
    model = fit._model
    document: Document = [Heading(equation(model)), Paragraph(rows_used(model))]
    document += checks_document(fit.check(order_by))
    if model.has_rows_at_hand and (tests := list(_tests(fit, order_by))):
        document += [Heading("Tests, each on the residuals as they stand"), tests_grid(tests)]
    document.append(Heading("Unusual rows, counting from 0"))
    document.append(rows_grid(unusual) if len(unusual) else Paragraph("None."))
    if every_row and fit.n <= _MOST_ROWS_SHOWN and model.has_rows_at_hand:
        document += [Heading("Every row"), rows_grid(fit.diagnostics())]
    return document


def _tests(fit: Fit, order_by: str | None) -> Iterator[Test]:
    """Those of the named tests that apply to this fit."""
    for test in (
        fit.curvature_test,
        fit.lack_of_fit,
        fit.breusch_pagan,
        lambda: fit.breusch_pagan(studentized=False),
        fit.brown_forsythe,
        fit.normality_test,
        lambda: fit.durbin_watson(order_by=order_by),
        fit.outlier_test,
    ):
        with contextlib.suppress(SlopewiseError):
            yield test()
