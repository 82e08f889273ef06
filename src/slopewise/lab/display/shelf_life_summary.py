"""The summary of a stability study."""

import math
import re
from typing import NamedTuple

import numpy as np
import polars as pl

from slopewise.errors import listed
from slopewise.lab.stability import Stability
from slopewise.regression.checks.assess import assess
from slopewise.show.elements import Elements, Heading, Paragraph
from slopewise.show.grids import grid_of
from slopewise.show.numbers import counted, in_a_list, number, percent

_MODELS = {
    "one line": "neither slopes nor intercepts differ, so the batches are pooled into one line",
    "parallel lines": "the intercepts differ and the slopes do not, so the lines are parallel",
    "separate lines": "the slopes differ, so each batch has its own line, with the pooled error",
}
_DOUBTS = {
    "linearity": "the change is not linear in time",
    "constant_variance": "the spread is not constant",
    "outliers": "some result lies far from its line",
}
_UNITS = {
    "months": (12.0, r"months?|mo?s?|mths?|monate?|mois|meses"),
    "years": (1.0, r"years?|yrs?|y|jahre?"),
    "weeks": (365 / 7, r"weeks?|wks?|w|wochen?"),
    "days": (365.0, r"days?|d|tage?"),
    "hours": (8760.0, r"hours?|hrs?|h"),
}
_MOST_NAMED = 5


class StudyNames(NamedTuple):
    x: str
    y: str
    batches: list[str]

    @property
    def unit(self) -> str | None:
        """That of x, if its name says."""
        words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.x).lower())
        return next(
            (u for u, (_, form) in _UNITS.items() for w in words if re.fullmatch(form, w)), None
        )

    @property
    def year(self) -> float:
        """In the units of x, which are months unless its name says otherwise."""
        return _UNITS[self.unit or "months"][0]


def headline(study: Stability, names: StudyNames) -> str:
    time, furthest = min(study.crossings())[0], study.furthest(names.year)
    found = "never out of specification" if math.isinf(time) else f"{names.x} {number(time, 4)}"
    cut = f", but ICH Q1E allows at most {number(furthest, 4)}"
    return f"Shelf life: {found}{cut if time > furthest else ''}"


def bound_in_words(study: Stability) -> str:
    sides = "two-sided" if len(study.limits) == 2 else "one-sided"
    return f"{sides} {percent(study.level)} confidence bound"


def shelf_life_document(
    study: Stability,
    names: StudyNames,
    tests: pl.DataFrame,
    batches: pl.DataFrame,
    pool_alpha: float,
    dropped: int,
) -> Elements:
    count = len(study.lines)
    used = f"{counted(len(study.rows), 'result')} of {count:,} batch{'es' if count > 1 else ''}"
    elements: Elements = [
        Heading(headline(study, names)),
        Paragraph(
            f"{used} used, {dropped or 'none'} dropped{' for a missing value' * bool(dropped)}."
        ),
        Paragraph(
            " ".join(
                [
                    _answer(study, names),
                    *_extrapolation(study, names),
                    *_short_batches(study, names),
                ]
            )
        ),
        *_out_of_specification(study, names),
    ]
    if count > 1:
        elements += [
            Heading("Can the batches be pooled?"),
            grid_of(tests)._replace(header=["Hypothesis", "df", "Error df", "F", "p"]),
            Paragraph(f"At the {percent(pool_alpha)} level, {_MODELS[study.pooling]}."),
        ]
    keys = batches.columns[: batches.columns.index("n")]
    header = [*keys, "n", f"Last {names.x}", "Intercept", "Slope", "Shelf life", "Limit"]
    grid = grid_of(batches, labels=len(keys), null="none", digits=4)._replace(header=header)
    elements += [Heading("The batches" if count > 1 else "The line"), grid]
    if doubts := [_DOUBTS[name] for name in assess(study.fitted).concerns if name in _DOUBTS]:
        elements.append(
            Paragraph(f"The bound is in doubt, since {in_a_list(doubts)}. See the plot.")
        )
    return elements


def _answer(study: Stability, names: StudyNames) -> str:
    (time, side), batch = min((crossing, i) for i, crossing in enumerate(study.crossings()))
    whose = "" if study.pooling == "one line" else f" in batch {names.batches[batch]}"
    bound = f"The {bound_in_words(study)} on mean {names.y}"
    if math.isinf(time):
        return f"{bound} moves away from the limit, so this attribute sets no shelf life."
    limit = f"the {side} limit, {number(study.limits[side])}"
    if time == 0:
        return (
            f"{bound}{whose} is already beyond {limit}, at the start. No shelf life is supported."
        )
    return f"{bound}{whose} meets {limit}, at {names.x} {number(time, 4)}."


def _extrapolation(study: Stability, names: StudyNames) -> list[str]:
    time, last = min(study.crossings())[0], study.last_time
    if time <= last:
        return [f"That is within the period studied, which ends at {number(last)}."] if time else []
    whose = "its" if study.pooling == "separate lines" else "the"
    beyond = f"That is {number(time - last, 3)} beyond {whose} last result, at {number(last)}."
    allowed = "ICH Q1E allows at most twice the period studied, and at most 12 months beyond it."
    sentences = [beyond, allowed] if math.isfinite(time) else [allowed]
    if names.unit is None:
        sentences.append(
            f"{names.x} is taken to be in months: if it is not, put the unit in its name."
        )
    return sentences


def _short_batches(study: Stability, names: StudyNames) -> list[str]:
    last = study.last_times
    if not (short := [names.batches[i] for i in np.flatnonzero(last < last.max())]):
        return []
    ends = (
        f"The results of {listed(short, limit=_MOST_NAMED)} end earlier, from "
        f"{number(last.min())} on"
    )
    if study.pooling == "separate lines":
        return [f"{ends}, and the shortest period is the one that counts."]
    return [f"{ends}, so the later part of the slope rests on the other batches alone."]


def _out_of_specification(study: Stability, names: StudyNames) -> Elements:
    low, high = study.limits.get("lower", -math.inf), study.limits.get("upper", math.inf)
    outside = study.rows.filter(~pl.col("y").is_between(low, high)).sort("time")
    named = [
        f"{number(y)} at {names.x} {number(time)}"
        + (f" in {names.batches[batch]}" if names.batches[1:] else "")
        for time, y, batch in outside.head(_MOST_NAMED).rows()
    ]
    named += [f"{len(outside) - len(named):,} more"] if len(outside) > len(named) else []
    found = (
        f"{counted(len(outside), 'result')} {'is' if len(outside) == 1 else 'are'} out of "
        "specification"
    )
    return [Paragraph(f"{found}: {in_a_list(named)}.")] if named else []
