"""Open data that needs options."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from slopewise.errors import OptionError, require_count
from slopewise.sources.opening import open_source, open_with
from slopewise.sources.options import ReadingOptions
from slopewise.sources.source import Source
from slopewise.sources.streams.without import WithoutRows
from slopewise.typing import IntoSource, PathLike, Scalar, Series


def read(
    path: IntoSource,
    *,
    sheet: str | int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    thousands: str | None = None,
    header: int | bool | None = None,
    footer: int | None = None,
    lines: tuple[int, int | None] | None = None,
    where: Mapping[str, Scalar | Series | None] | None = None,
    without: Iterable[int] = (),
    missing: str | float | Iterable[str | float] | None = None,
    as_written: str | Iterable[str] | None = None,
    encoding: str | None = None,
    date_format: str | None = None,
) -> Source:
    r"""Say how to read a file, and pass the result as ``data`` to any function.

    Most files need no option, and their path can be passed as it is. A refusal names the option
    that settles it. Only the columns that a function asks for are read, and only then.

    Parameters
    ----------
    path
        A path, a pattern such as ``"runs/*.csv"``, a list of those, an open file, or ``"-"`` for
        standard input. Or a frame, for the options that are about rows and cells.
    sheet
        A workbook's sheet, by name or by number from 1.
    separator
        One mark, or ``"tab"``, or ``"whitespace"`` for any run of spaces and tabs.
    decimal, thousands
        The marks in a number such as 1.234,5.
    header
        The line of the column names, from 1, or False if there is none.
    footer
        The number of rows to leave out at the end. With 0, even a row named Total is data.
    lines
        The first and the last line that are data, from 1, as in ``(61, 96)`` or ``(61, None)``. On
        a sheet they are rows. The header is looked for above them.
    where
        Only the rows with this value, or one of a list, in each of these columns.
    without
        Rows to leave out, counting from 0 among those that the other options give.
    missing
        Further cells that mean a missing number or label, such as ``"<LOD"`` or ``-999``.
    as_written
        Columns in which -999 is a real value, NA a real label, 20240131 a plain number, and a time
        of day may start again at midnight.
    encoding
        Of a text file that is not UTF-8, such as ``"cp1252"`` or ``"utf-16"``.
    date_format
        A format of ``strptime``, such as ``"%d/%m/%Y"``.

    Returns
    -------
    Source
        A source, to give as ``data``.

    Examples
    --------
    >>> import io, slopewise as sw
    >>> file = io.StringIO("dose;signal\n1;2,5\n2;<LOD\n3;6,5\n4;8,0\n")
    >>> fit = sw.fit(sw.read(file, missing="<LOD"), y="signal", x="dose")
    >>> fit.n, fit.n_dropped
    (3, 1)
    """
    if not isinstance(where, Mapping | None):
        raise OptionError(f"where must be a dict, such as {{'Type': 'Standard'}}, not {where!r}.")
    options = ReadingOptions(
        sheet=sheet,
        separator=separator,
        decimal=decimal,
        thousands=thousands,
        header=header,
        footer=footer,
        lines=lines,
        where={str(name): _texts(given) or ("",) for name, given in where.items()}
        if where
        else None,
        missing=_texts(missing),
        as_written=_texts(as_written),
        encoding=encoding or "utf-8",
        date_format=date_format,
    )
    rows = list(without)
    for row in rows:
        require_count("A row of without", row, least=0)
    if not rows:
        return open_with(path, options)
    whole = path if isinstance(path, Source) and not options.given() else open_with(path, options)
    return WithoutRows(whole, list(map(int, rows)))


def _texts(given: Any) -> tuple[str, ...]:
    """One value or several, as they would be written in a file."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        return () if given is None else (str(given),)
    return tuple("" if value is None else str(value) for value in given)


def spread(files: PathLike | Sequence[PathLike] | Source) -> Source:
    """Have the workers of the current Dask client read a set of files, a file to a task.

    The workers must see the files at the same paths.

    Parameters
    ----------
    files
        A pattern, a list of paths, or what ``read`` returns.

    Returns
    -------
    Source
        A source, to give as ``data``.

    Examples
    --------
    >>> import slopewise as sw
    >>> sw.fit(sw.spread("readings/*.csv"), y="value", x="time")  # doctest: +SKIP
    """
    from slopewise.sources.engines.on_dask import SpreadSource

    return SpreadSource(open_source(files))
