"""The table of a file, which goes through every guard the first time that it is read."""

import math
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing

import numpy as np

from slopewise.advice import Option, Words
from slopewise.errors import SlopewiseError
from slopewise.sources.batch import SMALL_ROWS, Batch
from slopewise.sources.cells.dates import TIME
from slopewise.sources.cells.notation import BadCell
from slopewise.sources.guards.codes import CodeWatch
from slopewise.sources.guards.layout import way_around
from slopewise.sources.guards.sums import MEAN, GrandTotalWatch, columns_of, summed_row
from slopewise.sources.guards.times import (
    refuse_packed_dates,
    refuse_passing_midnight,
    require_near,
)
from slopewise.sources.guards.totals import leaving_out_last, no_observation
from slopewise.sources.names import folded
from slopewise.sources.places import Place, opening_words
from slopewise.sources.source import Table
from slopewise.sources.streams.pieces import Piece
from slopewise.sources.streams.stream import StreamTable


class GuardedTable(StreamTable):
    _has_passed = False
    _first_line: int | None = None

    def settled(self) -> Table:
        table = super().settled()
        if table.is_small and table.whole().size:
            list(self._guarded([table.whole()]))
        return table

    def batches(self) -> Generator[Batch]:
        with closing(super().batches()) as batches:
            yield from batches if self._has_passed else self._guarded(batches)

    def _batch(self, piece: Piece[Place], first_row: int) -> Batch:
        if not first_row and piece.size:
            self._first_line = piece.place.line(0)
        faulty = min(piece.complaints, default=None)
        try:
            if faulty is None:
                return super()._batch(piece, first_row)
            super()._batch(
                piece.take(np.arange(faulty)), first_row
            )  # An earlier fault comes first.
        except BadCell as bad:
            remedy = self._way_around(piece, bad.row)
            raise SlopewiseError(*((f"{bad.found} ", *remedy) if remedy else bad.words)) from None
        found, *remedy_given = piece.complaints[faulty]
        remedy = self._way_around(piece, faulty) or tuple(remedy_given)
        raise SlopewiseError(f"{opening_words(piece.place(faulty))} {found} ", *remedy)

    def _way_around(self, piece: Piece[Place], row: int) -> Words:
        if self._first_line is None:
            return ()
        return way_around(piece, row, self.numbers, self._first_line, self.options)

    def _guarded(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        options, names = self.options, list(dict.fromkeys(self.numbers))
        plain = [name for name in names if name not in self.clocks]
        watched = [name for name in names if not options.is_as_written(name)]
        known = self.options.earlier
        codes = [CodeWatch(name, known.get(folded(name))) for name in watched if name in plain]
        last_times = {
            name: known.get(folded(name), (math.nan,))[-1]
            for name in watched
            if self.clocks.get(name) == TIME
        }
        seeks_totals = len(plain) > 1 and options.footer != 0
        totals, rows = GrandTotalWatch(plain), 0
        for batch in batches:
            for watch in codes:
                watch.see(batch)
                if not rows:
                    refuse_packed_dates(batch, watch.name)
            for name in watched:
                if name in self.clocks and folded(name) in known:
                    require_near(name, batch.numbers[name], known[folded(name)])
            for name, time in last_times.items():
                last_times[name] = refuse_passing_midnight(batch, name, time)
            if seeks_totals and batch.size:
                totals.see(batch)
            rows += batch.size
            yield batch
        if seeks_totals and rows == batch.size <= SMALL_ROWS:
            if found := summed_row(columns_of(batch, plain)):
                raise self._total(batch, *found, rows)
        elif seeks_totals and rows > 100 and (grand := totals.found()):
            raise self._total(grand[0], 0, grand[1], rows)
        for watch in codes:
            watch.conclude(options.notation)
        self._has_passed = True

    def _total(self, batch: Batch, row: int, summed: str, rows: int) -> SlopewiseError:
        position, options = batch.first_row + row, self.options
        line, remedy = batch.place.line(position), None
        if line is not None and len(self._parts) == 1 and not options.where:
            if position == 0:
                remedy = Option("lines", (line + 1, options.last_line))
            elif position == rows - 1 or summed == MEAN:
                remedy = leaving_out_last(rows - position, line, options)
        place = opening_words(batch.place_of(row))
        found, *advice = no_observation(f"the {summed}", remedy)
        return SlopewiseError(f"{place} {found} ", *advice)
