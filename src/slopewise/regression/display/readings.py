"""A table of inverse predictions, with what it means."""

import math

import polars as pl

from slopewise.regression.display.summary import opening
from slopewise.regression.estimates.calibration.inverse import (
    BOUNDED,
    ONE_RAY,
    TWO_RAYS,
    WHOLE_LINE,
)
from slopewise.regression.estimates.calibration.measured import measured_column
from slopewise.regression.model.model import Model
from slopewise.show.elements import Elements, Heading, Paragraph
from slopewise.show.grids import SIDES, grid_of
from slopewise.show.numbers import percent
from slopewise.typing import Alternative, DetectionMethod, InverseMethod

_WIDE = 30
_METHODS = {"inversion": "Fieller", "wald": "Wald"}


def calibration_document(
    table: pl.DataFrame,
    model: Model,
    m: float | None,
    *,
    level: float,
    method: InverseMethod,
    alternative: Alternative,
) -> Elements:
    """``m`` is the number of readings behind each row, or None if that varies."""
    x, y = model.spec.variables[0], measured_column(model)
    if m == math.inf:
        subject = f"The {x} at which the line of {y} reaches y"
    elif m is None:
        subject = f"{x} from the readings of {y}"
    else:
        subject = f"{x} from {'a measured' if m == 1 else f'the mean of {m:,.0f} readings of'} {y}"
    usual = BOUNDED if alternative == "two-sided" else ONE_RAY
    shown = table.drop("interval_kind") if set(table["interval_kind"]) == {usual} else table
    name = _METHODS[method] if model.spec.is_line or method == "wald" else "by inversion"
    return [
        *opening(model),
        Heading(f"{subject}, with {percent(level)} {SIDES[alternative]} ({name})"),
        grid_of(shown),
        *map(Paragraph, _notes(shown, x)),
    ]


def _notes(table: pl.DataFrame, x: str) -> list[str]:
    kinds, notes = set(table.get_column("interval_kind", default=pl.Series())), []
    if ONE_RAY in kinds:
        notes.append(f"One ray means that {x} has a limit on one side only.")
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
            "A result is undefined where y is missing, the fit never reaches it, or the rule of "
            "the weights gives the estimate no weight."
        )
    if table["extrapolated"].any():
        notes.append(
            "An extrapolated estimate lies outside the range of the standards, where nothing shows "
            "that the line still holds."
        )
    return notes


def detection_document(
    table: pl.DataFrame,
    model: Model,
    method: DetectionMethod,
    alpha: float,
    beta: float,
    k: float,
    m: int,
) -> Elements:
    x, y = model.spec.columns[0], model.spec.response
    notes = ["The limits are 3.3 and 10 times s over the slope. ICH defines no limit of decision."]
    if method != "ich":
        readings = "one reading" if m == 1 else f"the mean of {m:,} readings"
        notes = [
            f"For {readings}, a blank exceeds the limit of decision {percent(alpha)} of the time, "
            f"and an amount at that of detection falls short of it {percent(beta)} of the time. At "
            f"that of quantitation, the {percent(1 - alpha)} interval is ±{1 / k:.0%} of it."
        ]
    if table["x"][2] is None:
        notes.append("No amount is measured so closely.")
    least, greatest = model.range_of(x) if not model.is_from_figures else (0.0, 0.0)
    if greatest > _WIDE * (detection := table["x"][1] or math.inf) or least > 10 * detection:
        notes.append(
            "The standards reach far above the limits, which are then right only if the spread is "
            "the same throughout. Standards up to about ten times the limit are safer."
        )
    grid = grid_of(table.drop("method"), null="none")._replace(header=["Limit", x, y])
    return [
        *opening(model),
        Heading(f"Limits by {table['method'][0]}"),
        grid,
        Paragraph(" ".join(notes)),
    ]
