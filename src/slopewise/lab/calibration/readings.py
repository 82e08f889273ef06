"""The sheet of a run, as one table of readings."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from slopewise.advice import Option
from slopewise.errors import SlopewiseError, listed
from slopewise.lab.calibration.roles import role_of, roles_by_name, roles_of
from slopewise.lab.rows import JobColumns
from slopewise.numerics.arrays import Booleans, Floats, first_true
from slopewise.sources.arguments import named_columns
from slopewise.sources.names import shortened
from slopewise.sources.source import Source
from slopewise.spec.groups.by_key import sorted_keys
from slopewise.typing import Role

# What an instrument writes in place of a reading: a bound such as <0.5, or words such as n.d.
_NO_READING = r"(?i)^([<>≤≥].*|(below|above) .*|\D*\p{L}\D*)$"
_TIMES = r"(?i)^(?:[x×]|1\s*in)\s*(\d+)$|^(\d+)\s*(?:[x×]|-?fold)$"
_DASH = r"^\p{Pd}+$"
_NUMBER = r"^[-+]?[\d.,'\s]+([eE][-+]?\d+)?$"
_OF_ANALYTES = (
    r"(analyte|compound|component|element|substance|molecule|assay|parameter)s?( peak)?( name| id)?"
    r"|(peak|target|test) name"
)
_OF_DILUTIONS = r"(sample )?(dil|diln|dilution)( ?(factor|fac))?|verdünnung(sfaktor)?"
_UNDILUTED = r"(?i)^(1([.,]0*)?x?|\p{Pd}+|neat|none|undiluted|n/?a)$"
_OF_ROLES = r"(sample ?)?(type|role|kind)"


class Readings(NamedTuple):
    sheet: JobColumns
    keys: pl.DataFrame
    """A row for each curve, sorted. It has no columns if there is one curve and no ``by``."""
    rows: pl.DataFrame
    """``curve role id x y dilution written``. The last is what stood in place of a reading."""
    ignored: int
    """Rows that were to be ignored, or had neither a role nor a reading."""


def read_run(data: Any, columns: Mapping[str, Any], roles: Mapping[str, Role] | None) -> Readings:
    """``columns`` are ``x``, ``y`` and ``dilution``, and the labels ``role``, ``id`` and ``by``."""
    source, names = named_columns(data, **{r: v for r, v in columns.items() if v is not None})
    readings, factors = (_texts(source, names.get(role)) for role in ("y", "dilution"))
    written = readings.set(~readings.str.contains(_NO_READING).fill_null(True), None)
    if written.count() == readings.count():  # A column of words is refused as any other is.
        written = written.clear(len(written))
    worded = factors.set(factors.str.contains(_NUMBER).fill_null(True), None)
    marks = pl.concat([written, worded]).drop_nulls().unique().sort().to_list()
    numbers, labels = (
        {role: names.get(role) for role in kind}
        for kind in (("x", "y", "dilution"), ("role", "id", "by"))
    )
    sheet = JobColumns.of(source, numbers, labels, marks)
    x, y, size = sheet.numbers("x"), sheet.numbers("y"), sheet.batch.size
    kinds = _roles(sheet, x, y, roles)
    is_standard = (kinds == "standard").fill_null(False).to_numpy()
    _refuse_mixtures(sheet, is_standard)
    _refuse_unused_dilutions(sheet)
    dilutions = _dilutions(sheet, worded) if "dilution" in names else np.ones(size)
    keys, curves = pl.DataFrame(), np.zeros(size, np.int64)
    is_kept = (kinds != "ignore").fill_null(False)
    if "by" in names:
        keys, curves[is_kept.to_numpy()] = sorted_keys(
            pl.DataFrame(sheet.labels("by")).filter(is_kept)
        )
    rows = pl.DataFrame(
        {
            "curve": curves,
            "role": kinds,
            "id": _names(sheet),
            "x": pl.Series(x, nan_to_null=True),
            "y": pl.Series(y, nan_to_null=True),
            "dilution": dilutions,
            "written": written if written.count() else written.clear(size),
        }
    ).filter(is_kept)
    if not (rows["role"] == "standard").any():
        raise SlopewiseError(
            f"There is no standard. A standard is a row with a value of {sheet.name('x')!r}, and "
            "with that role if roles are given."
        )
    return Readings(sheet, keys, rows, size - len(rows))


def _roles(sheet: JobColumns, x: Floats, y: Floats, given: Mapping[str, Role] | None) -> pl.Series:
    """By the column of roles, or else by whether a row has an amount. A role given by name wins."""
    labels, ids = (next(iter(sheet.labels(role)), None) for role in ("role", "id"))
    by_name = roles_by_name(ids, labels, given, len(x))
    if labels is None:
        kinds = pl.Series(np.where(np.isnan(x), "sample", "standard"))
        if ids is not None:
            _refuse_controls_as_standards(
                ids.filter((kinds == "standard") & by_name.is_null()), given
            )
        return by_name.fill_null(kinds)
    kinds = by_name.fill_null(roles_of(labels, given, ~np.isnan(x)))
    if (row := first_true(kinds.is_null().to_numpy() & ~np.isnan(y))) is not None:
        raise SlopewiseError(
            f"{sheet.name('role')!r} is empty in {sheet.batch.place_of(row)}, which has a "
            "reading. Fill it in."
        )
    return kinds


def _refuse_controls_as_standards(names: pl.Series, given: Mapping[str, Role] | None) -> None:
    distinct = names.drop_nulls().cast(pl.String).unique(maintain_order=True)
    if controls := [name for name in distinct if role_of(name) == "control"]:
        raise SlopewiseError(
            f"{listed(controls, limit=6)} would be among the standards, for having an amount. If "
            "that is no standard, give ",
            Option("roles", {**(given or {}), **dict.fromkeys(controls, "control")}),
            ", and if it is, give it the role 'standard' in that way.",
        )


def _refuse_unused_dilutions(sheet: JobColumns) -> None:
    for column in () if "dilution" in sheet.names else sheet.unnamed(_OF_DILUTIONS):
        cells = column.cast(pl.String).drop_nulls()
        if len(factors := cells.filter(~cells.str.contains(_UNDILUTED))):
            raise SlopewiseError(
                f"{column.name!r} has factors such as {shortened(factors[0])}, by which the "
                "amounts "
                "would not be multiplied. Give ",
                Option("dilution", column.name),
                ". If the readings already allow for them, delete that column.",
            )


def _texts(source: Source, names: list[str] | None) -> pl.Series:
    """The cells of a column that holds text. For any other column there are none."""
    if names and (table := source.select([], names[:1])).is_local:
        (cells,) = table.whole().labels.values()
        if cells.dtype == pl.String:
            return cells.str.strip_chars().replace("", None)
    return pl.Series(dtype=pl.String)


def _dilutions(sheet: JobColumns, worded: pl.Series) -> Floats:
    """10x is 10. But 1:10 is 10 in some laboratories, and 11 in others."""
    factors = sheet.numbers("dilution")
    if worded.count():
        groups = worded.str.extract_groups(_TIMES).struct.unnest()
        times = groups.select(pl.coalesce(pl.all()).cast(pl.Float64)).to_series()
        is_unread = ~worded.str.contains(_DASH) & times.is_null()
        if (row := first_true(is_unread.fill_null(False).to_numpy())) is not None:
            raise SlopewiseError(
                f"{sheet.name('dilution')!r} is {shortened(worded[row])!r} in "
                f"{sheet.batch.place_of(row)}. Write the factor by which to multiply, such as 10 "
                "for one part in ten, or leave the cell empty."
            )
        factors = np.where(worded.is_null(), factors, times)
    sheet.refuse("dilution", factors <= 0, "Give the factor, such as 5, or leave it empty.")
    return np.where(np.isnan(factors), 1.0, factors)


def _names(sheet: JobColumns) -> pl.Series:
    """A row without a name is known by its place, and so is never averaged with another."""
    rows = np.arange(sheet.batch.size)
    lines = sheet.batch.place.lines(rows)
    places = (
        ("row " + pl.Series(rows).cast(str))
        if lines is None
        else "line " + pl.Series(lines).cast(str)
    )
    names = sheet.labels("id")
    return names[0].cast(pl.String).fill_null(places) if names else places


def _refuse_mixtures(sheet: JobColumns, is_standard: Booleans) -> None:
    """Look in the columns that were not named for a sign that the standards are not one set."""
    sheet.require_one(_OF_ANALYTES, is_standard, "standards", "For a curve for each,")
    for column in () if "role" in sheet.names else sheet.unnamed(_OF_ROLES):
        found = column.filter(is_standard).drop_nulls().unique(maintain_order=True).to_list()
        if {"control", "blank", "sample", "ignore"} & {*map(role_of, found)}:
            raise SlopewiseError(
                f"Rows of the {column.name} {listed(found, limit=6)} all have a value of "
                f"{sheet.name('x')!r}, and would all become standards. Give ",
                Option("role", column.name),
                ".",
            )
