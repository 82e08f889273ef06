"""Keep only the rows that have given values, as ``read(where=)`` asks."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError, listed
from slopewise.numerics.arrays import Booleans
from slopewise.sources.labels import matching, tidied, warn_of_case
from slopewise.sources.names import shortened
from slopewise.sources.places import Place
from slopewise.sources.streams.pieces import Piece, Pieces

_VALUES_SHOWN = 12


def chosen_rows(
    pieces: Iterable[Piece[Place]],
    names: Sequence[str],
    numbers: int,
    where: Mapping[str, Sequence[str]],
    *,
    is_whole: bool = True,
) -> Pieces:
    """The pieces end with a column for each name in ``where``, which the result is without.

    If they are the whole table, a value that no row has is refused, since it is a typing mistake.
    """
    conditions = [_Condition(name, values) for name, values in where.items()]
    for piece in pieces:
        columns, keys = piece.columns[: -len(where)], piece.columns[-len(where) :]
        is_kept = np.logical_and.reduce(list(map(_Condition.test, conditions, keys)))
        for name, cells in zip(names[-len(where) :], keys, strict=True):
            # A header that comes again is left for the guards, since its columns may be others.
            if cells.dtype == pl.String and any(c.dtype == pl.String for c in columns[:numbers]):
                is_kept |= (cells == name).fill_null(False).to_numpy()
        if is_kept.any():
            yield piece._replace(columns=columns).take(np.flatnonzero(is_kept))
    if is_whole:
        for condition in conditions:
            condition.require_found()


class _Condition:
    def __init__(self, name: str, values: Sequence[str]) -> None:
        self._name, self._values = name, values
        self._unmet = list(values)
        self._seen: dict[str, None] = {}
        self._alike: set[str] = set()

    def test(self, cells: pl.Series) -> Booleans:
        distinct = cells.unique(maintain_order=True)
        self._unmet = [value for value in self._unmet if not matching(distinct, [value]).any()]
        text = tidied(distinct).drop_nulls().cast(pl.String)
        if len(self._seen) <= _VALUES_SHOWN:
            self._seen |= dict.fromkeys(text[: _VALUES_SHOWN + 1])
        is_alike = text.str.to_lowercase().is_in([*map(str.lower, self._values)])
        self._alike.update(text.filter(is_alike))
        chosen = distinct.filter(matching(distinct, self._values))
        return cells.is_in(chosen.implode(), nulls_equal=True).to_numpy()

    def require_found(self) -> None:
        if self._unmet:
            some = "Among its values are" if len(self._seen) > _VALUES_SHOWN else "It has"
            values = listed([shortened(value) for value in self._seen][:_VALUES_SHOWN])
            raise SlopewiseError(
                f"No row has {self._unmet[0]!r} in {self._name!r}. {some} {values or 'none'}."
            )
        if not self._alike <= set(self._values):
            warn_of_case(pl.Series(self._name, sorted(self._alike)))
