"""The measured values from which inverse prediction starts, and the models that can take them."""

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError, listed
from slopewise.numerics.arrays import Floats
from slopewise.regression.model.model import Model
from slopewise.sources.batch import Batch
from slopewise.sources.column import Column, stack
from slopewise.sources.labels import tidied, warn_of_case


def require_invertible(model: Model) -> None:
    design = model.design
    if not design.is_line:
        has = f"the terms {listed(design.terms)}" if design.terms else "no predictor"
        raise SlopewiseError(
            f"Inverse prediction needs a straight line in one variable, and this model has {has}. "
            "For a transformed predictor, make it a column and fit that."
        )
    if model.ssto == 0:
        raise SlopewiseError(
            f"{design.response!r} is constant, so it says nothing of {design.terms[0]!r}. "
            "Calibrate with standards that give different readings."
        )


def measured_column(model: Model) -> str:
    """The name of what is measured, which a formula may have made the response from."""
    dataset = model.dataset
    if dataset is None or not model.design.is_transformed:
        return model.design.response
    sources = dataset.table.numbers[
        1 : dataset.weights if isinstance(dataset.weights, int) else None
    ]
    if len(sources) != 1:
        raise _not_a_reading(model)
    return sources[0]


def on_model_scale(model: Model, y: Column) -> tuple[Floats, Floats | float]:
    """Readings as values of the response, in a high and a low part."""
    if not model.design.is_transformed:
        high, low = stack([y])
        return high[0], low[0] if low.size else 0.0
    name, size = measured_column(model), len(y.values)
    (high, low), (elsewhere, _) = (
        model.design.matrix(Batch((Column(np.full(size, x)), y), (), size))
        for x in model.limits[:, 0]
    )
    if not np.array_equal(high[-1], elsewhere[-1], equal_nan=True):
        raise _not_a_reading(model)
    for value in y.floats()[np.isinf(high[-1])][:1]:
        raise SlopewiseError(
            f"{model.design.response!r} is undefined where {name!r} is {value:g}. "
            "Give y in the data's own units, or make it missing."
        )
    return high[-1], low[-1]


def averaged(model: Model, names: pl.Series, y: Floats) -> tuple[pl.Series, Floats, pl.Series]:
    """Each name, with the mean of its readings on the model's scale, and their number.

    The mean is given back in the data's units. Rows with no name stay apart.
    """
    values = pl.Series(on_model_scale(model, Column(y))[0], nan_to_null=True)
    apart = pl.when(pl.col("name").is_null()).then(pl.int_range(pl.len()))
    samples = (
        pl.DataFrame({"name": tidied(names), "y": values})
        .group_by("name", apart=apart, maintain_order=True)
        .agg(pl.col("y").mean(), readings=pl.col("y").count())
    )
    distinct = samples["name"].alias(names.name)
    warn_of_case(distinct)
    return distinct, model.design.original_scale(samples["y"].to_numpy()), samples["readings"]


def _not_a_reading(model: Model) -> SlopewiseError:
    return SlopewiseError(
        f"{model.design.response!r} is made from more than one column, so one y does not give it. "
        "Make it a column, and fit that."
    )
