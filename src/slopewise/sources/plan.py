"""How the pieces of a table become batches: settled once, so that all batches agree."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.sources.batch import Batch
from slopewise.sources.cells.decoders import Survey
from slopewise.sources.cells.notation import Notation, Place, option
from slopewise.sources.column import Clock, Column
from slopewise.sources.frames.convert import clock_of_type, from_series, is_text, to_labels
from slopewise.sources.pieces import Part, Piece, Shifted


class Plan(NamedTuple):
    names: Sequence[str]
    notations: Sequence[Notation]
    """One for each column of numbers. The labels follow those."""

    label_types: Sequence[pl.DataType]
    is_text: bool

    def batches(self, pieces: Iterable[Piece]) -> Iterator[Batch]:
        """A batch for each piece, and an empty one if there is none."""
        first_row = 0
        for piece in pieces:
            yield self._batch(piece, first_row)
            first_row += len(piece.columns[0])
        if not first_row:
            yield self._batch(Piece([pl.Series(dtype=pl.Null)] * len(self.names), str), 0)

    def _batch(self, piece: Piece, first_row: int) -> Batch:
        count, columns = len(self.notations), piece.columns
        numbers = [
            _numbers(cells, name, notation, piece.place)
            for cells, name, notation in zip(columns, self.names, self.notations, strict=False)
        ]
        labels = [
            self._labels(cells.alias(name), dtype, piece.place)
            for cells, name, dtype in zip(
                columns[count:], self.names[count:], self.label_types, strict=True
            )
        ]
        place = Shifted(piece.place, first_row)
        return Batch(tuple(numbers), tuple(labels), len(columns[0]), first_row, place)

    def _labels(self, cells: pl.Series, dtype: pl.DataType, place: Place) -> pl.Series:
        if self.is_text and cells.dtype == pl.String:
            cells = _trimmed(cells)
            for row in cells.str.contains("\ufffd", literal=True).arg_true()[:1]:
                raise SlopewiseError(
                    f"{cells.name!r} has {cells[row]!r} in {place(row)}, which is not UTF-8. "
                    f"Give the file's encoding, such as {option('encoding', 'cp1252')}."
                )
        else:
            cells = to_labels(cells, cells.name)
            if _label_type(cells.dtype) != dtype and cells.count():
                raise _unlike(cells, str(cells.dtype), str(dtype), place)
        try:
            return cells.cast(dtype)
        except pl.exceptions.InvalidOperationError:
            raise _unlike(cells, str(cells.dtype), str(dtype), place) from None


def settle(first: Part, pieces: Iterable[Piece], count: int, options: Notation) -> Plan:
    """Read as many pieces as it takes to know how the ``count`` numbers and the labels look."""
    surveys = [Survey(options, first.decimal_hint) for _ in range(count)]
    labels = [_LabelSurvey(first.is_text) for _ in first.names[count:]]
    for piece in pieces:
        for survey, cells, name in zip(surveys, piece.columns, first.names, strict=False):
            if survey.is_settled:
                continue
            if is_text(cells.dtype):
                survey.see(cells.cast(pl.String).alias(name), piece.place)
            elif cells.count():
                survey.settle_as(clock_of_type(cells.dtype))
        for label, cells in zip(labels, piece.columns[count:], strict=True):
            label.see(cells)
        if all(s.is_settled for s in surveys) and all(label.is_settled for label in labels):
            break
    notations = [survey.settled() for survey in surveys]
    return Plan(first.names, notations, [label.dtype for label in labels], first.is_text)


class _LabelSurvey:
    """Text is whole numbers only if all of it is, so that 007 and 7 never merge."""

    def __init__(self, is_text: bool) -> None:
        self.dtype: pl.DataType = pl.String()
        self.is_settled, self._is_text = False, is_text

    def see(self, cells: pl.Series) -> None:
        if self.is_settled or not cells.count():
            return
        if not (self._is_text and cells.dtype == pl.String):
            self.dtype, self.is_settled = _label_type(cells.dtype), True
            return
        distinct = _trimmed(cells.unique())
        self.is_settled = not distinct.str.contains(r"^(?:0|-?[1-9][0-9]{0,17})$").all()
        self.dtype = pl.String() if self.is_settled else pl.Int64()


def _label_type(dtype: pl.DataType) -> pl.DataType:
    """A type that the same column has in every file, whichever program wrote each."""
    if dtype.is_integer() and dtype not in (pl.UInt64, pl.Int128, pl.UInt128):
        return pl.Int64()
    return pl.String() if dtype in (pl.Categorical, pl.Null) else dtype


def _trimmed(cells: pl.Series) -> pl.Series:
    """Without what cannot be seen: padding, and whether an accent is a character of its own."""
    cell = pl.first().str.strip_chars("\0").str.strip_chars()
    if not cells.str.len_bytes().equals(cells.str.len_chars()):
        cell = cell.str.normalize("NFC")
    return cells.to_frame().select(pl.when(cell != "").then(cell)).to_series()


def _numbers(cells: pl.Series, name: str, notation: Notation, place: Place) -> Column:
    column = from_series(cells, name, place, notation)
    if _measure(column.clock) != _measure(notation.clock):
        if cells.count():
            raise _unlike(
                cells.alias(name), _measure(column.clock), _measure(notation.clock), place
            )
        return Column(np.zeros(len(cells), np.int64), np.ones(len(cells), bool), notation.clock)
    if notation.missing and column.clock is None:
        # Compared as numbers, so that -999 also marks -999.0.
        marked = np.zeros(len(cells), bool) if column.missing is None else column.missing.copy()
        for marker in notation.missing_numbers():
            marked |= column.values == marker
        return column._replace(missing=marked)
    return column


def _measure(clock: Clock | None) -> str:
    if clock is None:
        return "numbers"
    return f"{clock.kind}s" + " with a time zone" * bool(clock.time_zone)


def _unlike(cells: pl.Series, here: str, before: str, place: Place) -> SlopewiseError:
    return SlopewiseError(
        f"{cells.name!r} holds {here} from {place(0)}, and {before} before that. "
        "Give the column one type throughout."
    )
