"""What was read: each variable's range or levels, and the rows that its gaps dropped."""

import datetime as dt
from collections.abc import Sequence
from typing import Any

import numpy as np

from slopewise.numerics.binning import Range
from slopewise.regression.model.model import Model
from slopewise.show.elements import Elements, Grid
from slopewise.show.numbers import digits_to_resolve, number
from slopewise.sources.cells.series import from_days
from slopewise.sources.column import Clock
from slopewise.spec.formulas.expressions import columns_in
from slopewise.spec.spec import Spec


def variables_of(model: Model) -> list[dict[str, Any]]:
    """A record for each of the data's columns that the model uses, with the response first."""
    spec, records = model.spec, []
    if model.is_from_figures:
        return []
    for name in dict.fromkeys([*columns_in(spec.outcome), *spec.used_columns]):
        record: dict[str, Any] = dict.fromkeys(["name", "least", "greatest", "levels", "reference"])
        if name in spec.levels:
            record |= {"levels": len(spec.levels[name]), "reference": reference_of(spec, name)}
        elif name == spec.absorb and model.intercepts is not None:
            record["levels"] = len(model.intercepts.keys)
        elif name in spec.numbers:
            ends = _as_read(model.range_of(name), spec.clocks.get(name))
            record |= dict(zip(["least", "greatest"], ends, strict=True))
        elif name not in model.gaps:
            continue
        records.append(record | {"name": name, "missing": model.gaps.get(name, 0)})
    return records


def variables_grid(model: Model) -> Elements:
    if not (records := variables_of(model)):
        return []
    columns: dict[str, Sequence[str]] = {
        "Variable": [record["name"] for record in records],
        "Values": list(map(_values, records)),
    }
    if model.gaps:
        columns["Missing"] = [f"{record['missing']:,}" for record in records]
    return [Grid.of(columns, labels=2)]


def _as_read(ends: Range, clock: Clock | None) -> list[Any]:
    """Days hold a moment to about a microsecond, so it is given to the millisecond."""
    if clock is None:
        return list(ends)
    return from_days("", np.round(np.array(ends) * 86_400e3) / 86_400e3, clock).to_list()


def _values(record: dict[str, Any]) -> str:
    least, greatest = record["least"], record["greatest"]
    if record["levels"] is not None:
        reference = "" if record["reference"] is None else f"; reference {record['reference']}"
        return f"{record['levels']:,} levels{reference}"
    if isinstance(least, float):
        digits = digits_to_resolve(max(abs(least), abs(greatest)), greatest - least)
        return f"{number(least, digits)} to {number(greatest, digits)}"
    return "" if least is None else f"{_moment(least)} to {_moment(greatest)}"


def _moment(value: Any) -> str:
    if isinstance(value, dt.datetime):
        value += dt.timedelta(microseconds=500)
        unit = (
            "milliseconds"
            if value.microsecond >= 1000
            else "seconds"
            if value.second
            else "minutes"
        )
        return str(value.isoformat(" ", unit))
    return str(value)


def reference_of(spec: Spec, name: str) -> Any:
    """The level that has no dummy of its own, if there is one."""
    levels = spec.levels[name].to_list()
    codings = (c.coded for term in spec.terms for c in term.categories if c.column == name)
    uncoded = (i for coded in codings for i in set(range(len(levels))) - set(coded))
    return next((levels[i] for i in uncoded), None)
