"""Print a result in the format that was asked for."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

import click
import polars as pl

from slopewise.cli.options import choice
from slopewise.show.document import Document
from slopewise.show.export import as_csv, as_json
from slopewise.show.render import as_markdown, as_text
from slopewise.sources.source import Source

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Format = Literal["text", "json", "csv", "markdown"]

format_option = click.option(
    "--format",
    "form",
    type=choice(Format),
    default="text",
    show_default=True,
    help="JSON and CSV are not rounded.",
)


def show(
    form: Format,
    document: Callable[[], Document],
    table: pl.DataFrame,
    record: Callable[[], object] | None = None,
) -> None:
    """Print the document for people, the table as CSV, or the record (else the table) as JSON."""
    if form == "json":
        click.echo(as_json(table if record is None else record()))
    elif form == "csv":
        click.echo(as_csv(table), nl=False)
    else:
        click.echo((as_text if form == "text" else as_markdown)(document()))


def save_plot(figure: "Figure", path: str, data: Source | None) -> None:
    from slopewise.show.plots.canvas import save

    save(figure, path, inputs=() if data is None else data.paths)
