"""The sheet of a run, as one table of readings."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from slopewise.advice import Option
from slopewise.errors import SlopewiseError, listed
from slopewise.lab.calibration.roles import role_of, roles_of
from slopewise.lab.rows import JobColumns
from slopewise.numerics.arrays import first_true
from slopewise.sources.arguments import named_columns
from slopewise.sources.labels import tidied
from slopewise.sources.names import folded
from slopewise.sources.source import Source
from slopewise.spec.groups.by_key import sorted_keys
from slopewise.typing import Role

# What an instrument writes in place of a reading.
_NO_READING = (
    r"(?i)^([<>≤≥].*|n[./]?[df]\.?|not (detected|found)|no peak|b(lq|ql|dl|lod|loq)"
    r"|(below|above) .*|over(flow)?)$"
)
_OF_ANALYTES = re.compile(r"(analyte|compound|component|element|substance|target)s?([ _]?name)?")
_OF_ROLES = re.compile(r"(sample[ _]?)?(type|role|kind)")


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
    written = _written(source, names.get("y", []))
    if markers := written.drop_nulls().unique().sort().to_list():
        source = source.also_missing(markers)
    numbers, labels = (
        {role: names.get(role) for role in kind}
        for kind in (("x", "y", "dilution"), ("role", "id", "by"))
    )
    sheet = JobColumns.of(source, numbers, labels)
    x, y, size = sheet.numbers("x"), sheet.numbers("y"), sheet.batch.size
    if "role" in names:
        kinds = roles_of(sheet.labels("role")[0], roles)
        if (row := first_true(kinds.is_null().to_numpy() & ~np.isnan(y))) is not None:
            raise SlopewiseError(
                f"{sheet.name('role')!r} is empty in {sheet.batch.place_of(row)}, which has a "
                "reading. Fill it in."
            )
    else:
        kinds = pl.Series(np.where(np.isnan(x), "sample", "standard"))
    is_standard = (kinds == "standard").fill_null(False).to_numpy()
    _refuse_mixtures(sheet, is_standard)
    dilutions = sheet.numbers("dilution") if "dilution" in names else np.ones(size)
    if "dilution" in names:
        sheet.refuse("dilution", dilutions <= 0, "Give the factor, such as 5, or leave it empty.")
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
            "dilution": np.where(np.isnan(dilutions), 1.0, dilutions),
            "written": written if markers else pl.Series([None] * size, dtype=pl.String),
        }
    ).filter(is_kept)
    if not (rows["role"] == "standard").any():
        raise SlopewiseError(
            f"There is no standard. A standard is a row with a value of {sheet.name('x')!r}, and "
            "with that role if roles are given."
        )
    return Readings(sheet, keys, rows, size - len(rows))


def _written(source: Source, y: list[str]) -> pl.Series:
    """Each cell such as <LOD, and null for any other."""
    table = source.select([], y)
    cells = (
        next(iter(table.whole().labels.values()), pl.Series()) if table.is_local else pl.Series()
    )
    if cells.dtype != pl.String:
        return pl.Series(dtype=pl.String)
    cells = cells.str.strip_chars()
    return cells.set(~cells.str.contains(_NO_READING).fill_null(True), None)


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


def _refuse_mixtures(sheet: JobColumns, is_standard: Any) -> None:
    """Look in the columns that were not named for a sign that the standards are not one set."""
    used = {name for role in ("role", "by") for name in sheet.names.get(role, ())}
    for name in sheet.source.column_names():
        is_role = "role" not in sheet.names and _OF_ROLES.fullmatch(folded(name))
        if name in used or not (is_role or _OF_ANALYTES.fullmatch(folded(name))):
            continue
        (labels,) = sheet.source.select([], [name]).whole().labels.values()
        among = pl.DataFrame([*sheet.labels("by"), tidied(labels).alias(name)]).filter(is_standard)
        found = among[name].drop_nulls().unique(maintain_order=True).to_list()
        if is_role and {"control", "blank", "sample"} & {*map(role_of, found)}:
            raise SlopewiseError(
                f"Rows of the {name} {listed(found, limit=6)} all have a value of "
                f"{sheet.name('x')!r}, and would all become standards. Give ",
                Option("role", name),
                ".",
            )
        curves = among.drop(name).n_unique() if among.width > 1 else 1
        if not is_role and among.drop_nulls(name).n_unique() > curves:
            raise SlopewiseError(
                f"The standards are of more than one {name}: {listed(found, limit=6)}. For a curve "
                "for each, give ",
                Option("by", [*sheet.names["by"], name] if "by" in sheet.names else name),
                ".",
            )
