"""Print a result in the format that was asked for."""

import sys
from typing import Any, Literal

import click

import slopewise as sw
from slopewise.cli.flags import as_flag
from slopewise.cli.options import choice

Format = Literal["text", "json", "csv", "markdown"]

format_option = click.option(
    "--format",
    "form",
    type=choice(Format),
    default="text",
    show_default=True,
    help="JSON and CSV are not rounded.",
)


def show(form: Format, result: Any, table: Any = None, **options: Any) -> None:
    """Print the result's summary for people, or its data for programs.

    ``options`` are those of its ``summary`` and ``to_dict``. ``table`` is what CSV gives, if that
    is not the result itself.
    """
    if form in ("text", "markdown"):
        show_document(form, result.summary(**options))
    elif form == "csv" and table is not None:
        sw.export(table, sys.stdout, format=form)
    else:
        is_table = isinstance(result, sw.ResultTable)
        sw.export(result if is_table else result.to_dict(**options), sys.stdout, format=form)


def show_document(form: str, document: "sw.Document") -> None:
    """``form`` is text, markdown or html."""
    click.echo(getattr(document.worded(as_flag), form)())


def say_written(path: object) -> None:
    click.echo(f"Wrote {sw.printable(str(path))}", err=True)
