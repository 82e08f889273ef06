"""The argument that names the data, and the options that say how to read it."""

import functools
import os
import re
from typing import Any

import click

import slopewise as sw
from slopewise.cli.options import Command, combined

_SECONDS_TO_CONNECT = 10
_READING = {
    "sheet": ("NAME", "A workbook's sheet, by name or by number from 1."),
    "separator": ("MARK", "Between cells: one mark, or tab, or whitespace."),
    "decimal": ("MARK", "The decimal mark: . or ,"),
    "thousands": ("MARK", "The mark that groups thousands."),
    "header": ("LINE", "The line of the column names, or 0 if there is none."),
    "footer": ("ROWS", "Leave out so many rows at the end. With 0, a Total row is data."),
    "lines": (
        "FIRST:LAST",
        "Only these lines, or rows of a sheet, are data. LAST may be left out.",
    ),
    "where": ("COLUMN=VALUE", "Only rows with this value. Repeat for more values or columns."),
    "missing": ("CELL", "A further cell that means a missing value. May be repeated."),
    "as_written": ("COLUMN", "In this column, -999, NA and 20240131 mean what they say."),
    "encoding": ("NAME", "Of text that is not UTF-8, such as cp1252 or utf-16."),
    "date_format": ("FORMAT", "Such as %d/%m/%Y."),
}


def _rows(
    context: click.Context, option: click.Parameter, texts: tuple[str, ...]
) -> tuple[int, ...]:
    try:
        return tuple(int(row) for text in texts for row in text.split(","))
    except ValueError:
        raise click.BadParameter("give the rows' numbers, such as 11,20.") from None


_options = combined(
    *(
        click.option(
            f"--{name.replace('_', '-')}",
            metavar=metavar,
            type=click.IntRange(0) if name in ("header", "footer") else str,
            multiple=name in ("where", "missing", "as_written"),
            help=purpose,
        )
        for name, (metavar, purpose) in _READING.items()
    ),
    click.option(
        "--without",
        metavar="ROW",
        multiple=True,
        callback=_rows,
        help="Leave out these rows, such as 11 or 11,20. They count from 0, and are not lines.",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Spread the files over this Dask cluster."),
)


def source_options(command: Command) -> Command:
    """Give a command ``data``: a source, or None if it was left out."""

    @functools.wraps(command)
    def with_source(data: tuple[str, ...], scheduler: str | None, **options: Any) -> Any:
        source = _open(data, {name: options.pop(name) for name in (*_READING, "without")})
        return command(data=source if scheduler is None else _spread(source, scheduler), **options)

    # Several, since a shell expands a pattern before the command sees it.
    return click.argument("data", nargs=-1)(_options(with_source))


def _spread(source: "sw.Source | None", address: str) -> "sw.Source":
    """Connect for as long as the command runs."""
    if source is None:
        raise click.UsageError("--scheduler needs files to read.")
    try:
        from distributed import Client
    except ImportError:
        raise click.UsageError(
            "--scheduler needs Dask. Install the extra: pip install '.[dask]'."
        ) from None

    spread = sw.spread(source)
    try:
        click.get_current_context().with_resource(Client(address, timeout=_SECONDS_TO_CONNECT))
    except (OSError, ValueError):
        raise sw.SlopewiseError(
            f"No Dask scheduler answers at {address!r}. Check the address, and that it is running."
        ) from None
    return spread


def _open(names: tuple[str, ...], reading: dict[str, Any]) -> "sw.Source | None":
    given = {name: value for name, value in reading.items() if value not in (None, ())}
    if "lines" in given:
        given["lines"] = _lines(given["lines"])
    if "where" in given:
        given["where"] = _conditions(given["where"])
    for name in names[1:]:
        if not (re.search(r"[.*?/~\\[]\D", name) or os.path.exists(name) or name == "-"):  # noqa: PTH110
            raise click.UsageError(
                f"There is no file {name!r}. If it is a further value of an option, repeat the "
                "option before it. If it is part of a name, put the whole name in quotes."
            )
    if names:
        return sw.read(names[0] if len(names) == 1 else list(names), **given)
    if given:
        raise click.UsageError(f"--{next(iter(given)).replace('_', '-')} needs a file to read.")
    return None


def _lines(text: str) -> tuple[int, int | None]:
    if not (ends := re.fullmatch(r"(\d{0,18}):(\d{0,18})", text, re.ASCII)):
        raise click.BadParameter(f"write {text!r} as 61:96, or as 61:.", param_hint="--lines")
    return int(ends[1] or 1), int(ends[2]) if ends[2] else None


def _conditions(texts: tuple[str, ...]) -> dict[str, list[str]]:
    conditions: dict[str, list[str]] = {}
    for name, sign, value in (text.partition("=") for text in texts):
        if not sign or name.endswith(("!", "<", ">")):
            raise click.BadParameter("write it as Type=Standard.", param_hint="--where")
        conditions.setdefault(name.strip(), []).append(value)
    return conditions


def required(data: "sw.Source | None") -> "sw.Source":
    if data is None:
        raise click.UsageError("Give the data: a file, or - for standard input.")
    return data
