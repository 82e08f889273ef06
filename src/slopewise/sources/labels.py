"""Labels, which name groups and categories: how they are told apart, and how they are tidied."""

import warnings
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseWarning, listed
from slopewise.numerics.arrays import Booleans, Codes, Integers
from slopewise.numerics.groups.codes import Codebook

_NULL_KEY = np.iinfo(np.int64).min + 0x5107E


def tidied(labels: pl.Series) -> pl.Series:
    """Trim spaces, spell accents one way, and make an empty label or NaN null."""
    if labels.dtype in (pl.String, pl.Categorical):
        return labels.cast(pl.String).str.strip_chars().str.normalize("NFC").replace("", None)
    return labels.fill_nan(None) + 0.0 if labels.dtype.is_float() else labels


def are_blank(labels: pl.Series) -> Booleans:
    """Whether each label is null once tidied, which is far quicker to tell than to tidy it."""
    if labels.dtype.is_float():
        labels = labels.fill_nan(None)
    elif labels.dtype in (pl.String, pl.Categorical):
        labels = labels.cast(pl.String)
        # White space sorts before or after all the characters of ASCII that can be seen.
        if not "!" <= str(labels.min()) <= str(labels.max()) < "\x7f":
            labels = labels.str.strip_chars().replace("", None)
    return labels.is_null().to_numpy() if labels.has_nulls() else np.zeros(len(labels), bool)


def matching(cells: pl.Series, values: Sequence[str]) -> pl.Series:
    """Whether each cell is one of these values: by its text, or as the same number.

    >>> matching(pl.Series([" a", "2.0", "02", "b", None]), ["a", "2"]).to_list()
    [True, True, False, False, False]
    """
    wanted = tidied(pl.Series(values, dtype=pl.String))
    text = tidied(cells.cast(pl.String))
    if cells.dtype == pl.Boolean:
        wanted = wanted.str.to_lowercase()
    elif cells.dtype == pl.Datetime:
        text = text.str.replace(r"\.0+\b", "")
        wanted = pl.concat([wanted, wanted + " 00:00:00"])
    # Only a fraction's zeros are padding. Those of 007 tell it from 7.
    text, wanted = (
        t.str.replace(r"^(-?\d+)(?:\.0*|(\.\d*[1-9])0+)$", "$1$2") for t in (text, wanted)
    )
    return text.is_in(wanted.implode(), nulls_equal=True)


def by_position(columns: Iterable[pl.Series]) -> pl.DataFrame:
    """Columns named 0, 1 and so on: Polars takes a name like ``^a$`` or ``*`` for a pattern."""
    return pl.DataFrame({str(position): column for position, column in enumerate(columns)})


def warn_of_case(distinct: pl.Series) -> None:
    """Labels that differ only in case stay apart, but are seldom meant to."""
    if distinct.dtype != pl.String:
        return
    distinct = distinct.drop_nulls().unique(maintain_order=True)
    alike = distinct.filter(distinct.str.to_lowercase().is_duplicated())
    if len(alike):
        warnings.warn(
            f"In {distinct.name!r}, {listed(sorted(alike, key=str.lower), limit=6)} differ only "
            "in letter case and are kept apart. If they are the same, spell them alike.",
            SlopewiseWarning,
            stacklevel=2,
        )


def _keys(labels: pl.Series) -> Integers:
    """An integer for each label: its own bits where 64 hold it, and otherwise its hash."""
    if labels.dtype.is_float():
        return labels.cast(pl.Float64).to_numpy().view(np.int64)
    if _is_hashed(labels):
        return labels.hash().to_numpy().view(np.int64)
    physical = labels.to_physical().cast(pl.Int64, wrap_numerical=True)
    return (physical.fill_null(_NULL_KEY) if physical.has_nulls() else physical).to_numpy()


class GroupIndex:
    """Numbers the combinations of labels, as batches arrive one at a time."""

    def __init__(self, columns: int) -> None:
        self._columns = [_ColumnIndex() for _ in range(columns)]
        self._pairs = [Codebook() for _ in range(columns - 1)]
        self._members: list[Codes] = []  # for each new group, its code in each column

    @property
    def size(self) -> int:
        return self._pairs[-1].size if self._pairs else len(self._columns[0].distinct)

    def encode(self, labels: Sequence[pl.Series]) -> Codes:
        """The group of each row."""
        each = list(map(_ColumnIndex.encode, self._columns, labels, map(_keys, labels)))
        codes = each[0]
        for book, column in zip(self._pairs, each[1:], strict=True):
            codes, firsts = book.encode(codes.astype(np.int64) << 32 | column)
        if self._pairs:
            self._members.append(np.array([column[firsts] for column in each]))
        return codes

    def labels(self) -> list[pl.Series]:
        """The labels of each group, as they were first seen."""
        if not self._pairs:
            return [self._columns[0].distinct]
        members = np.hstack(self._members)
        return [index.distinct[codes] for index, codes in zip(self._columns, members, strict=True)]


class _ColumnIndex:
    def __init__(self) -> None:
        self._book, self.distinct = Codebook(), pl.Series()

    def encode(self, labels: pl.Series, keys: Integers, seed: int = 0) -> Codes:
        codes, firsts = self._book.encode(keys)
        if len(firsts) or not len(self.distinct):
            # Text is copied, since a view of it would keep its whole batch alive.
            new = labels[firsts] + "" if labels.dtype == pl.String else labels[firsts]
            self.distinct = self.distinct.extend(new) if len(self.distinct) else new
        if _is_hashed(labels):
            # A label whose hash another has taken is hashed again, so groups never merge by chance.
            differs = self.distinct.gather(codes).ne_missing(labels)
            if differs.any():
                others, seed = labels.filter(differs), seed + 1
                rehashed = others.hash(seed).to_numpy().view(np.int64)
                codes[differs.to_numpy()] = self.encode(others, rehashed, seed)
        return codes


def _is_hashed(labels: pl.Series) -> bool:
    return labels.dtype in (pl.String, pl.Binary, pl.Decimal, pl.Int128, pl.UInt128)
