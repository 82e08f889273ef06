"""Print a result in the format that was asked for."""

import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import click
from click.core import ParameterSource

import slopewise as sw
from slopewise.cli.flags import as_flag
from slopewise.cli.options import choice

Format = Literal["text", "json", "csv", "markdown"]

_REPORT = "slopewise.report"

report_option = click.option(
    "-o",
    "--output",
    metavar="FILE",
    expose_value=False,
    callback=lambda context, _, path: context.meta.update({_REPORT: path}),
    help="Also write a report: .html, .docx, .xlsx, .md or .tex.",
)
format_option = click.option(
    "--format",
    "form",
    type=choice(Format),
    default="text",
    show_default=True,
    help="JSON and CSV are not rounded.",
)


def show(form: Format, result: Any, table: Any = None, **options: Any) -> None:
    """Write any report that was asked for, and print the result."""
    report_if_asked(result, **options)
    print_result(form, result, table, **options)


def print_result(form: Format, result: Any, table: Any = None, **options: Any) -> None:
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


def command_line() -> str:
    """The options that were given, with only the name of the file that is written."""
    context = click.get_current_context()
    words = ["slopewise", context.command.name or "", *context.params["data"]]
    for option in context.command.params:
        given = context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
        if not (given and isinstance(option, click.Option)):
            continue
        value: Any = context.params.get(option.name or "", context.meta.get(_REPORT))
        if option.is_flag:
            words.append(option.opts[0] if value else (option.secondary_opts or option.opts)[0])
        else:
            value = Path(value).name if option.name in ("output", "plot") else value
            value = [f"{k}={v}" for k, v in value.items()] if isinstance(value, dict) else value
            for item in value if option.multiple else [value]:
                words += [option.opts[0], str(item)]
    return shlex.join(words)


def report_if_asked(result: Any, **options: Any) -> None:
    """If ``-o`` was given. ``options`` are those of the result's summary."""
    if (path := click.get_current_context().meta.get(_REPORT)) is not None:
        say_written(result.report(path, call=command_line(), spell=as_flag, **options))


plot_option = click.option(
    "--plot", metavar="FILE", help="Also draw it, to a .png, .svg or .pdf file."
)


def write_plot(draw: Callable[..., object], path: str | None, **options: Any) -> None:
    if path is not None:
        draw(path=path, **options)
        say_written(path)
