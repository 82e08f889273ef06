"""Numbers and times of day whose differences are not the time between them."""

import numpy as np
import polars as pl

from slopewise.advice import Option, joined
from slopewise.errors import SlopewiseError
from slopewise.sources.batch import Batch
from slopewise.sources.cells import dates

# By the number of digits: a format, and how many distinct values must fit it to rule out chance.
_PACKED = {
    6: [("%Y%m", 6), ("%y%m%d", 8)],
    8: [("%Y%m%d", 3), ("%d%m%Y", 3), ("%m%d%Y", 3)],
    10: [("%Y%m%d%H", 3)],
    12: [("%Y%m%d%H%M", 3)],
    14: [("%Y%m%d%H%M%S", 3)],
}
_YEARS = (1750, 2100)
_SAMPLE = 1000


def refuse_packed_dates(batch: Batch, name: str) -> None:
    """As numbers, 20240131 and 20240201 are 70 apart."""
    column = batch.numbers[name]
    step = max(batch.size // _SAMPLE, 1)
    values = column.take(slice(None, None, step)).floats()
    values = values[np.isfinite(values)]
    if not values.size or not 1e5 <= values.min() <= values.max() < 1e14 or (values % 1).any():
        return
    cells = pl.Series(np.unique(values).astype(np.int64)).cast(pl.String)
    width = len(cells[-1]) + len(cells[-1]) % 2  # A day or a month may have lost its zero.
    forms = [
        form for form, enough in _PACKED[width] if len(cells) >= enough and _all_have(cells, form)
    ]
    if forms:
        raise SlopewiseError(
            f"{name!r} has numbers such as {cells[0]}, which could all be dates. Give ",
            *joined((Option("date_format", form) for form in forms), " or "),
            " if they are, or ",
            Option("as_written", name),
            " if they are plain numbers.",
        )


def _all_have(cells: pl.Series, form: str) -> bool:
    clock = dates.format_clock(form)
    years = dates.years_of(dates.as_strptime(cells, form, clock), clock)
    return not years.has_nulls() and years.is_between(*_YEARS).all()


def refuse_passing_midnight(batch: Batch, name: str, before: float) -> float:
    """Refuse times of day that run on, row by row, into the next day.

    ``before`` is the last time of the earlier batches, or NaN. The result is that for the next.
    """
    times = np.append(before, batch.numbers[name].floats())
    rows = np.flatnonzero(~np.isnan(times))
    steps = np.diff(times[rows])
    if np.count_nonzero(steps < 0) > np.count_nonzero(steps > 0):  # the latest row is first
        steps = -steps
    onward, back = steps[steps > 0], int(np.count_nonzero(steps < 0))
    # Times in no order go back as often as forth, and those of several days skip the nights.
    if onward.size >= max(2, 4 * back - 2):
        passes = (steps < -0.5) & (steps + 1 <= max(3 * np.median(onward), 1 / 24))
        if passes.any():
            raise SlopewiseError(
                f"{name!r} passes midnight in {batch.place_of(rows[passes.argmax() + 1] - 1)}, "
                "and starts again from 0. Add the date to each time, or give ",
                Option("as_written", name),
                " if the time of day is what you mean.",
            )
    return float(times[rows[-1]]) if rows.size else before
