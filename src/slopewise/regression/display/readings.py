"""A table of inverse predictions, with what it means."""

import math

import polars as pl

from slopewise.regression.display.summary import opening
from slopewise.regression.estimates.inverse import BOUNDED, TWO_RAYS, WHOLE_LINE
from slopewise.regression.estimates.measured import measured_column
from slopewise.regression.model.model import Model
from slopewise.show.elements import Elements, Heading, Paragraph
from slopewise.show.grids import grid_of
from slopewise.show.numbers import percent
from slopewise.typing import InverseMethod

_METHODS = {"inversion": "Fieller", "wald": "Wald"}


def calibration_document(
    table: pl.DataFrame, model: Model, m: float | None, *, level: float, method: InverseMethod
) -> Elements:
    """``m`` is the number of readings behind each row, or None if that varies."""
    x, y = model.spec.columns[0], measured_column(model)
    if m == math.inf:
        subject = f"The {x} at which the line of {y} reaches y"
    elif m is None:
        subject = f"{x} from the readings of {y}"
    else:
        subject = f"{x} from {'a measured' if m == 1 else f'the mean of {m:,.0f} readings of'} {y}"
    shown = table.drop("interval_kind") if set(table["interval_kind"]) == {BOUNDED} else table
    return [
        *opening(model),
        Heading(f"{subject}, with {percent(level)} limits ({_METHODS[method]})"),
        grid_of(shown),
        *map(Paragraph, _notes(table, x)),
    ]


def _notes(table: pl.DataFrame, x: str) -> list[str]:
    kinds, notes = set(table["interval_kind"]), []
    if kinds & {TWO_RAYS, WHOLE_LINE}:
        meanings = {
            TWO_RAYS: f"Two rays means that {x} is at least conf_low or at most conf_high. ",
            WHOLE_LINE: f"The whole line means that no value of {x} is ruled out. ",
        }
        notes.append(
            "The slope is too uncertain for a finite interval. "
            + "".join(meaning for kind, meaning in meanings.items() if kind in kinds)
            + "Add standards, or spread them more widely."
        )
    if None in kinds:
        notes.append(
            "A result is undefined where y is missing, the slope is 0, or the rule of the weights "
            "gives the estimate no weight."
        )
    if table["extrapolated"].any():
        notes.append(
            "An extrapolated estimate lies outside the range of the standards, where nothing shows "
            "that the line still holds."
        )
    return notes
