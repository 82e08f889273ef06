"""The measured values from which inverse prediction starts, and the models that can take them."""

from typing import Any

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError, listed
from slopewise.numerics.arrays import Floats, first_true
from slopewise.regression.model.model import Model
from slopewise.sources.column import Column, stack
from slopewise.sources.labels import tidied, warn_of_case
from slopewise.sources.opening import open_source
from slopewise.spec.formulas.expressions import columns_in, evaluate, exact_values
from slopewise.spec.points import Points, read_points


def require_invertible(model: Model) -> None:
    spec = model.spec
    model.require_one_intercept("Inverse prediction")
    if spec.degree not in (1, 2) or len(spec.variables) != 1:
        has = f"the terms {listed(spec.columns)}" if spec.columns else "no predictor"
        raise SlopewiseError(
            "Inverse prediction needs a straight line or a parabola, in one variable or in one "
            f"transformation of it. This model has {has}."
        )
    if model.ssto == 0:
        raise SlopewiseError(
            f"{spec.response!r} is constant, so it says nothing of {spec.columns[0]!r}. "
            "Calibrate with standards that give different readings."
        )


def measured_column(model: Model) -> str:
    """The name of what is measured, which a formula may have made the response from."""
    spec = model.spec
    name, *others = dict.fromkeys(columns_in(spec.outcome))
    if others:
        raise SlopewiseError(
            f"{spec.response!r} is made from more than one column, so one y does not give it. "
            "Make it a column, and fit that."
        )
    return name


def read_measured(model: Model, y: Any, column: str | None = None) -> Points:
    """Values, or the column of a table: by default that named as in the fit."""
    if y is None:
        raise SlopewiseError(f"Give the measured values of {model.spec.response!r} as y.")
    name = measured_column(model)
    clock = model.spec.clocks.get(name)
    return read_points(y, [column or name], {column or name: clock} if clock else {})


def on_model_scale(model: Model, y: Column) -> tuple[Floats, Floats | float]:
    """Readings as values of the response, in a high and a low part."""
    if not model.spec.is_transformed:
        high, low = stack([y])
        return high[0], low[0] if low.size else 0.0
    name, given = measured_column(model), y.floats()
    high, low = evaluate(model.spec.outcome, exact_values({name: y}), len(given))
    if (row := first_true(~np.isfinite(high) & ~np.isnan(given))) is not None:
        raise SlopewiseError(
            f"{model.spec.response!r} is undefined where {name!r} is {given[row]:g}. "
            "Give y in the data's own units, or make it missing."
        )
    return high, low


def averaged(
    model: Model, data: Any, column: str | None, sample: str
) -> tuple[pl.Series, Floats, pl.Series]:
    """Each name in the column ``sample``, with the mean and the number of its readings.

    The mean is taken on the model's scale, and given back in the data's units. Rows with no name
    stay apart.
    """
    table = open_source(data).select([column or measured_column(model)], [sample])
    rows = table.whole()
    (y,), (names,) = rows.numbers.values(), rows.labels.values()
    values = pl.Series(on_model_scale(model, Column(y.floats()))[0], nan_to_null=True)
    apart = pl.when(pl.col("name").is_null()).then(pl.int_range(pl.len()))
    samples = (
        pl.DataFrame({"name": tidied(names.cast(pl.String)), "y": values})
        .group_by("name", apart=apart, maintain_order=True)
        .agg(pl.col("y").mean(), readings=pl.col("y").count())
    )
    distinct = samples["name"].alias(table.labels[0])
    warn_of_case(distinct)
    return distinct, model.spec.original_scale(samples["y"].to_numpy()), samples["readings"]
