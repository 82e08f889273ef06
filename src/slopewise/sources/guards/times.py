"""Numbers and times of day whose differences are not the time between them."""

import numpy as np
import polars as pl

from slopewise.advice import Option, joined
from slopewise.errors import SlopewiseError
from slopewise.numerics.arrays import first_true
from slopewise.numerics.binning import Range
from slopewise.sources.batch import Batch
from slopewise.sources.cells import dates
from slopewise.sources.cells.series import as_series
from slopewise.sources.column import Column

# By the number of digits: a format, and how many distinct values must fit it to rule out chance.
_PACKED = {
    6: [("%Y%m", 4), ("%y%m%d", 6), ("%d%m%y", 6), ("%m%d%y", 6)],
    8: [("%Y%m%d", 3), ("%d%m%Y", 3), ("%m%d%Y", 3)],
    10: [("%Y%m%d%H", 3), ("%y%m%d%H%M", 6)],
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
    if not values.size or not 1e4 <= values.min() <= values.max() < 1e14 or (values % 1).any():
        return
    cells = pl.Series(np.unique(values).astype(np.int64)).cast(pl.String)
    width = len(cells[-1]) + len(cells[-1]) % 2  # A day or a month may have lost its zero.
    forms = [
        form
        for form, enough in ([("%Y%j", 12)] if len(cells[-1]) == 7 else []) + _PACKED[width]
        if len(cells) >= enough and _all_have(cells, form)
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
    ticks = dates.as_strptime(cells, form, clock)
    years = dates.years_of(ticks, clock)
    if years.has_nulls() or not years.is_between(*_YEARS).all():
        return False
    # So many numbers fit the short forms, pressures in pascals among them, that the dates must also
    # be close together, and differ by more than their last field.
    if dates.has_short_year(form) or "%j" in form:
        is_spread = cells.str.head(-3 if "%j" in form else -2).n_unique() > 1
        return is_spread and 3 * years.n_unique() <= len(cells)
    return True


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
        is_one_night = back == 1 and steps.sum() < 0
        passes = (steps < -0.5) & (is_one_night | (steps + 1 <= max(3 * np.median(onward), 1 / 24)))
        if passes.any():
            raise SlopewiseError(
                f"{name!r} passes midnight in {batch.place_of(rows[passes.argmax() + 1] - 1)}, "
                "and starts again from 0. Add the date to each time, or give ",
                Option("as_written", name),
                " if the time of day is what you mean.",
            )
    return float(times[rows[-1]]) if rows.size else before


def require_near(name: str, column: Column, fitted: Range) -> None:
    """Refuse new dates with years of two digits that come out far from those of a fit."""
    if column.clock is None or not column.clock.has_short_years:
        return
    days, (least, greatest) = column.floats(), fitted
    reach = max(min(2 * (greatest - least), 30 * 365), 300)
    if (row := first_true((days < least - reach) | (days > greatest + reach))) is not None:
        raise SlopewiseError(
            f"A new {name!r} with a year of two digits reads as {as_series(name, column)[row]}, "
            "far from the dates of the fit, and so may be of another order or century. "
            "Write it as 2024-01-31."
        )
