"""Labels, which name groups and categories: how they are told apart, and how they are tidied."""

import warnings
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError, SlopewiseWarning, listed
from slopewise.numerics.arrays import Integers
from slopewise.numerics.codes import Codebook, Codes

_NULL_KEY = np.iinfo(np.int64).min + 0x5107E


def tidied(labels: pl.Series) -> pl.Series:
    """Trim spaces, and make an empty label or NaN null. Enums keep their order."""
    if labels.dtype.is_nested() or labels.dtype == pl.Object:
        raise SlopewiseError(
            f"{labels.name!r} holds {labels.dtype} values, which cannot name a group. "
            "Use text, numbers or dates."
        )
    if labels.dtype in (pl.String, pl.Categorical):
        return labels.cast(pl.String).str.strip_chars().replace("", None)
    return labels.fill_nan(None) + 0.0 if labels.dtype.is_float() else labels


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


class GroupIndex:
    """Numbers the combinations of labels as batches arrive."""

    def __init__(self, columns: int) -> None:
        self._categories = pl.Categorical(pl.Categories.random())
        self._books = [Codebook() for _ in range(2 * columns - 1)]
        self._firsts: list[pl.DataFrame] = []

    @property
    def size(self) -> int:
        return self._books[-1].size

    def integers(self, labels: pl.Series) -> Integers:
        """An integer for each label, equal only for equal labels. Threads may call this at once."""
        dtype = labels.dtype
        if dtype.is_float():
            bits: Integers = labels.cast(pl.Float64).to_numpy().view(np.int64)
            return bits
        if dtype.is_nested() or dtype == pl.Object:
            tidied(labels)
        if not (dtype.is_integer() or dtype.is_temporal() or dtype in (pl.Boolean, pl.Enum)) or (
            dtype == pl.Int128
        ):
            text = labels.bin.encode("hex") if dtype == pl.Binary else labels.cast(pl.String)
            labels = text.cast(self._categories)
        physical = labels.to_physical().cast(pl.Int64, wrap_numerical=True)
        return physical.fill_null(_NULL_KEY).to_numpy()

    def encode(self, labels: Sequence[pl.Series], integers: Sequence[Integers]) -> Codes:
        """The group of each row. Batches must come one at a time."""
        books = iter(self._books)
        codes, firsts = next(books).encode(integers[0])
        for column in integers[1:]:
            pairs = codes.astype(np.int64) << 32 | next(books).encode(column)[0]
            codes, firsts = next(books).encode(pairs)
        if len(firsts) or not self._firsts:
            self._firsts.append(pl.DataFrame([_detached(column[firsts]) for column in labels]))
        return codes

    def labels(self) -> pl.DataFrame:
        """The labels of each group, as they were first seen."""
        return pl.concat(self._firsts, how="vertical_relaxed")


def _detached(labels: pl.Series) -> pl.Series:
    """Copy text, which would otherwise keep its whole batch alive."""
    return labels + "" if labels.dtype == pl.String else labels
