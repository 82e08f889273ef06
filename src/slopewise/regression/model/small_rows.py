"""A fit may look perfect only because the rounding of a few huge rows dwarfs all the others."""

import functools

import numpy as np
import polars as pl

from slopewise.numerics.arrays import Booleans, Floats
from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.exact.solve import Solution
from slopewise.numerics.groups.sums import CodedRows, moments_by_group
from slopewise.spec.dataset import Dataset
from slopewise.spec.groups.by_key import reduce_in_groups

# Rows whose response is so far below the greatest are judged by their own size.
_SMALL = 2.0**-16
# The share of their own sums of squares that a perfect fit may leave in them.
_NEGLIGIBLE = 1e-12


def with_real_errors(
    dataset: Dataset, moments: Moments, solution: Solution, keys: pl.DataFrame | None
) -> Booleans:
    """Whether each group's line misses its small rows by more than their own rounding."""
    recipes = np.column_stack([-solution.coefficients[:, 0, 1:], np.ones(moments.groups)])
    is_real, rows = np.zeros(moments.groups, bool), moments
    while True:
        least, greatest = rows.least[:, -1], rows.greatest[:, -1]
        bounds = _SMALL * np.maximum(greatest, -least)
        is_open = ~is_real & (rows.n > 1) & (least < bounds) & (greatest > -bounds) & (bounds > 0)
        if not is_open.any():
            return is_real
        summarise = functools.partial(_small_rows, np.where(is_open, bounds, 0.0))
        rows = reduce_in_groups(dataset, keys, summarise, Moments.merge)
        products = np.triu(rows.sums[:, 0, 1:, 1:]) * recipes[:, :, None] * recipes[:, None, :]
        own = np.trace(products, axis1=1, axis2=2)
        is_real |= 2 * products.sum(axis=(1, 2)) - own > _NEGLIGIBLE * own


def _small_rows(bounds: Floats, rows: CodedRows) -> Moments:
    """The Moments, in each group, of the rows whose response is within its bound."""
    small = np.flatnonzero(np.abs(rows.high[-1]) < bounds[rows.codes])
    return moments_by_group(rows.take(small), range(len(bounds)))
