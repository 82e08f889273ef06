"""Results as tables."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray


def result_table(
    results: Mapping[str, NDArray[Any] | Sequence[Any] | pl.Series], keys: Sequence[pl.Series] = ()
) -> pl.DataFrame:
    """The user's ``keys``, then the results, with null for NaN.

    A key named like another column gets a trailing underscore.
    """
    taken = set(results)
    columns = []
    for key in keys:
        columns.append(key.alias(unused_name(key.name, taken)))
        taken.add(columns[-1].name)
    for name, values in results.items():
        has_nan = (
            isinstance(values, np.ndarray) and values.dtype == float and np.isnan(values).any()
        )
        columns.append(pl.Series(name, values, nan_to_null=bool(has_nan)))
    return pl.DataFrame(columns)


def unused_name(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "_"
    return name
