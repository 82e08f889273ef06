"""Rows that are the sum of others in every column used, whatever their label."""

from collections.abc import Sequence

import numpy as np

from slopewise.numerics.arrays import Floats
from slopewise.sources.batch import Batch

# A sum of fewer values than this, not counting zeros, could be chance.
_LEAST_TERMS = 5

_EXACT = 1e-11
# A total that was rounded apart from its terms is known by being far above any one of them.
_ROUNDED, _FAR_ABOVE = 1e-3, 2.5


def columns_of(batch: Batch, names: Sequence[str]) -> Floats:
    """The values as a matrix in which a gap adds nothing."""
    values = np.array([batch.numbers[name].floats() for name in names])
    return np.where(np.abs(values) < 1e150, values, 0.0)


def summed_row(values: Floats) -> tuple[int, str] | None:
    """A row of a whole table that is a total, and the words for what it sums."""
    last = values.shape[1] - 1
    for row in _near(2 * values, values.sum(axis=1)[:, None]):
        if _is_sum(values[:, row], np.delete(values, row, axis=1), _LEAST_TERMS):
            return row, {0: "rows below it", last: "rows above it"}.get(row, "other rows")
    if (subtotal := _first_subtotal(values)) is not None:
        return subtotal, "rows above it"
    # Subtotals above their rows are rarer, and so need more evidence.
    if (subtotal := _first_subtotal(values[:, ::-1], 2 * _LEAST_TERMS)) is not None:
        return last - subtotal, "rows below it"
    return None


def _first_subtotal(values: Floats, terms: int = _LEAST_TERMS) -> int | None:
    """A row that sums all above it. If those are few, the rows after it must bear it out."""
    for row in _near(2 * values, np.cumsum(values, axis=1)):
        if _is_sum(values[:, row], values[:, :row], terms):
            return row
        is_short_sum = _is_sum(values[:, row], values[:, :row], 2)
        if (
            is_short_sum
            and _first_subtotal(values[:, row + 1 :], max(terms - max(row - 1, 1), 2)) is not None
        ):
            return row
    return None


def _near(values: Floats, sums: Floats) -> list[int]:
    """The first few rows at which every value is about the sum, and not 0."""
    is_near = (np.abs(values - sums) < _ROUNDED * np.abs(values)).all(axis=0)
    rows: list[int] = np.flatnonzero(is_near)[:4].tolist()
    return rows


def _is_sum(total: Floats, terms: Floats, least: int) -> bool:
    if np.count_nonzero(terms, axis=1).min() < least:
        return False
    is_far_above = np.abs(total) > _FAR_ABOVE * np.abs(terms).max(axis=1)
    tolerance = _ROUNDED if is_far_above.all() else _EXACT
    return bool((np.abs(terms.sum(axis=1) - total) <= tolerance * np.abs(total)).all())


class GrandTotalWatch:
    """Finds the grand total of a long table, among its first, last and greatest rows."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names, self._sums = names, np.zeros(len(names))
        self._rows: dict[str, tuple[Floats, Batch]] = {}
        self._greatest = -np.inf

    def see(self, batch: Batch) -> None:
        for j, name in enumerate(self._names):
            column = batch.numbers[name]
            total = column.values.sum(dtype=float) if column.missing is None else np.nan
            self._sums[j] += np.nansum(column.floats()) if np.isnan(total) else total
        self._rows.setdefault("rows below it", self._row(batch, 0))
        self._rows["rows above it"] = self._row(batch, batch.size - 1)
        leading = batch.numbers[self._names[0]].values
        if (greatest := np.fmax.reduce(leading)) > self._greatest:
            self._greatest = greatest
            self._rows["other rows"] = self._row(batch, int(np.argmax(leading == greatest)))

    def found(self) -> tuple[Batch, str] | None:
        """A batch that starts with the total, and the words for what it sums."""
        for summed, (values, row) in self._rows.items():
            # With subtotals as well, each value has been counted three times.
            for times in (2, 3):
                if (np.abs(times * values - self._sums) < 1e-6 * np.abs(values)).all():
                    return row, summed
        return None

    def _row(self, batch: Batch, row: int) -> tuple[Floats, Batch]:
        numbers = {name: batch.numbers[name].take(np.array([row])) for name in self._names}
        alone = Batch(numbers, {}, 1, batch.first_row + row, batch.place)
        return columns_of(alone, self._names)[:, 0], alone
