"""Print a result in the format that was asked for."""

import shlex
import sys
from pathlib import Path
from typing import Any, Literal

import click
from click.core import ParameterSource

import slopewise as sw
from slopewise.cli.flags import as_flag
from slopewise.cli.options import choice, combined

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


def command_line() -> str:
    """The options that were given, with only the name of the file that is written."""
    context = click.get_current_context()
    words = ["slopewise", context.command.name or "", *context.params["data"]]
    for option in context.command.params:
        given = context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
        if not (given and isinstance(option, click.Option)):
            continue
        value = context.params[option.name or ""]
        if option.is_flag:
            words.append(option.opts[0] if value else (option.secondary_opts or option.opts)[0])
        else:
            value = Path(value).name if option.name in ("output", "plot") else value
            value = [f"{k}={v}" for k, v in value.items()] if isinstance(value, dict) else value
            for item in value if option.multiple else [value]:
                words += [option.opts[0], str(item)]
    return shlex.join(words)


file_options = combined(
    click.option("--plot", metavar="FILE", help="Also draw it, to a .png, .svg or .pdf file."),
    click.option("-o", "--output", metavar="FILE", help="Also write a report, to an .html file."),
)


def write_files(result: Any, plot: str | None, output: str | None, **options: Any) -> None:
    """Do as ``file_options`` ask. ``options`` are those of the result's summary."""
    if plot is not None:
        result.plot(path=plot, **{name: options[name] for name in options.keys() & {"scale"}})
        say_written(plot)
    if output is not None:
        say_written(result.report(output, call=command_line(), **options))
