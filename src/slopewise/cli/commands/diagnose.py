"""``slopewise diagnose``."""

import sys
from pathlib import Path

import click

import slopewise as sw
from slopewise.cli.flags import as_flag
from slopewise.cli.model_options import ModelOptions, model_options
from slopewise.cli.options import require_unused
from slopewise.cli.output import Format, command_line, format_option, say_written, show


@click.command("diagnose")
@model_options
@click.option("--unusual", is_flag=True, help="Give only the rows that stand out.")
@click.option("--limit", type=click.IntRange(1), default=20, help="The most unusual rows to give.")
@click.option("--order-by", metavar="COLUMN", help="Judge independence in this column's order.")
@click.option("--keep", metavar="COLUMN", multiple=True, help="Add this column to a table of rows.")
@click.option("--remedies", is_flag=True, help="Give only the table of remedies that were tried.")
@click.option("--lack-of-fit", is_flag=True, help="Give only that test, with its sums of squares.")
@click.option("--box-cox", is_flag=True, help="Give only the best power of the response.")
@click.option(
    "-o",
    "--output",
    type=Path,
    help="Write the rows to .csv or .parquet, or a report to .html, .docx, .xlsx, .md or .tex.",
)
@format_option
def command(
    model: ModelOptions,
    unusual: bool,
    limit: int,
    order_by: str | None,
    keep: tuple[str, ...],
    output: Path | None,
    form: Format,
    **parts: bool,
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
    if (part := next(filter(parts.get, parts), None)) is not None:
        others = "unusual", "limit", "order_by", "keep", *(parts.keys() - {part})
        require_unused(f"--{part.replace('_', '-')}", *others)
        result = getattr(fit, part)()
        if output is not None:
            say_written(result.report(output, call=command_line(), spell=as_flag))
        show(form, result)
        return
    is_report = output is not None and output.suffix.lower() not in (".csv", ".parquet", ".json")
    if is_report or (output is None and form in ("text", "markdown")):
        require_unused("Text", "keep")
        diagnosis = fit.diagnose(order_by, limit=limit, every_row=not unusual)
        if output is None:
            show(form, diagnosis)
        else:
            say_written(diagnosis.report(output, call=command_line(), spell=as_flag))
        return
    require_unused("A table of rows", "order_by")
    rows = fit.unusual(limit, keep) if unusual else fit.iter_diagnostics(keep)
    if output is None:
        sw.export(rows, sys.stdout, format="csv" if form == "csv" else "json")
    else:
        sw.export(rows, output)
