"""Rows that are the sum or the mean of others in the columns used, whatever their label."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from slopewise.numerics.arrays import Booleans, Floats
from slopewise.sources.batch import Batch

# Among small whole numbers, a sum of fewer values than this, not counting zeros, could be chance.
_LEAST_TERMS = 5
_SMALL = 20
_LAST_ROWS = 6

MEAN = "mean of the rows above it"

_EXACT = 1e-11
# A total that was rounded apart from its terms is known by being far above any one of them.
_ROUNDED, _FAR_ABOVE = 1e-3, 2.5


def columns_of(batch: Batch, names: Sequence[str]) -> Floats:
    """The values as a matrix in which a gap adds nothing."""
    values = np.array([batch.numbers[name].floats() for name in names])
    return np.where(np.abs(values) < 1e150, values, 0.0)


def summed_row(values: Floats) -> tuple[int, str] | None:
    """A row of a whole table that is a figure of other rows, and the words for which."""
    last = values.shape[1] - 1
    for row in _near(2 * values, values.sum(axis=1)[:, None]):
        total, terms = values[:, row], np.delete(values, row, axis=1)
        is_at_an_end = row in (0, last) and _has_sure_sum(total, terms)
        if is_at_an_end or _is_sum(total, terms, 3 if _is_telling(total) else _LEAST_TERMS):
            return row, "sum of the " + {0: "rows below it", last: "rows above it"}.get(
                row, "other rows"
            )
    if (subtotal := _first_subtotal(values, _LEAST_TERMS)) is not None:
        return subtotal, "sum of the rows above it"
    # Subtotals above their rows are rarer, and so need more evidence.
    if (subtotal := _first_subtotal(values[:, ::-1], 2 * _LEAST_TERMS)) is not None:
        return last - subtotal, "sum of the rows below it"
    for row in range(max(last - _LAST_ROWS, 3), last + 1):
        if _is_mean(values[:, row], values[:, :row]):
            return row, MEAN
    return None


def _first_subtotal(values: Floats, terms: int) -> int | None:
    """A row that sums all above it. If those are few, the rows after it must bear it out."""
    for row in _near(2 * values, np.cumsum(values, axis=1)):
        total, above, below = values[:, row], values[:, :row], values[:, row + 1 :]
        # A sum beside a mean is too little evidence, until another has come before it.
        is_enough = terms == 2 or _are_sums(total, above).all() or _has_sure_sum(total, above)
        if is_enough and _is_sum(total, above, terms):
            return row
        needed = 2 if _is_telling(total) else max(terms - max(row - 1, 1), 2)
        if _is_sum(total, above, 2) and _first_subtotal(below, needed) is not None:
            return row
    return None


def _near(values: Floats, sums: Floats) -> list[int]:
    """The first few rows at which some value is about the sum, and not 0."""
    is_near = (np.abs(values - sums) < _ROUNDED * np.abs(values)).any(axis=0)
    rows: list[int] = np.flatnonzero(is_near)[:8].tolist()
    return rows


def _is_sum(total: Floats, terms: Floats, least: int) -> bool:
    """Whether every column is summed, but for those that are averaged beside a telling sum."""
    if np.count_nonzero(terms, axis=1).min() < least:
        return False
    are_sums = _are_sums(total, terms)
    if not are_sums.all():
        are_means = np.abs(terms.mean(axis=1) - total) <= 1e-4 * np.abs(total)
        return bool(
            are_sums.any() and (are_sums | are_means).all() and _is_telling(total[are_sums])
        )
    # Where y is in proportion to x, as in a calibration, it is summed whenever x is.
    shares = terms / total[:, None]
    is_one_column = np.ptp(shares, axis=0).max() < 0.02 / len(shares[0]) ** 0.5
    return not is_one_column or bool((np.abs(shares).max(axis=1) < 1 / _FAR_ABOVE).all())


def _are_sums(total: Floats, terms: Floats) -> Booleans:
    is_far_above = np.abs(total) > _FAR_ABOVE * np.abs(terms).max(axis=1)
    tolerance = _ROUNDED if is_far_above.all() else _EXACT
    are_sums: Booleans = np.abs(terms.sum(axis=1) - total) < tolerance * np.abs(total)
    return are_sums


def _has_sure_sum(total: Floats, terms: Floats) -> bool:
    """Whether one column is summed beyond doubt, whatever a rate or a mean does beside it."""
    is_exact = np.abs(terms.sum(axis=1) - total) < _EXACT * np.abs(total)
    is_far_above = np.abs(total) > 3 * np.abs(terms).max(axis=1, initial=0)
    return any(
        _is_telling(value / 2) and _is_telling(value) for value in total[is_exact & is_far_above]
    )


def _is_telling(values: Any) -> bool:
    """Whether such values would seldom be met by chance."""
    return bool(np.all((np.abs(values) >= _SMALL) | (2 * values % 1 != 0)))


def _is_mean(row: Floats, above: Floats) -> bool:
    """A centre point may be the mean too, but has no more digits than the other rows."""
    if not (np.abs(above.mean(axis=1) - row) <= 1e-9 * np.abs(row)).all():
        return False
    decimals = next((d for d in range(7) if np.allclose(above.round(d), above, 1e-14, 0)), None)
    return decimals is not None and not np.allclose(row.round(decimals), row, 1e-12, 0)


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
                errors = np.abs(times * values - self._sums) / np.maximum(np.abs(values), 1e-300)
                is_sure = (errors < _EXACT) & (np.abs(values) > 1000)
                if values.all() and ((errors < 1e-6).all() or is_sure.any()):
                    return row, f"sum of the {summed}"
        return None

    def _row(self, batch: Batch, row: int) -> tuple[Floats, Batch]:
        numbers = {name: batch.numbers[name].take(np.array([row])) for name in self._names}
        alone = Batch(numbers, {}, 1, batch.first_row + row, batch.place)
        return columns_of(alone, self._names)[:, 0], alone
