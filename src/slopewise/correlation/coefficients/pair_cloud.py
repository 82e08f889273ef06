"""The rows of a pair as a picture needs them: the points, or their counts on a grid."""

import operator
from functools import partial
from typing import NamedTuple

import numpy as np

from slopewise.numerics.arrays import Floats, Integers
from slopewise.numerics.binning import Range, cell_counts, widened
from slopewise.sources.batch import Batch, Reducer
from slopewise.spec.dataset import Dataset


class Density(NamedTuple):
    counts: Integers
    x_range: Range
    y_range: Range


def points(dataset: Dataset) -> Floats:
    """The complete rows: x, and then y."""
    return dataset.table.reduce(Reducer(partial(_points, dataset), _side_by_side))


def density_of(dataset: Dataset) -> Density:
    x_range, y_range = (widened(*ends) for ends in dataset.summary().moments.limits[0].T.tolist())
    counts = dataset.table.reduce(
        Reducer(partial(_counts, dataset, x_range, y_range), operator.add)
    )
    return Density(counts, x_range, y_range)


def _points(dataset: Dataset, batch: Batch) -> Floats:
    return dataset.complete(dataset.unchecked(batch), batch).high


def _side_by_side(left: Floats, right: Floats) -> Floats:
    return np.hstack((left, right))


def _counts(dataset: Dataset, x_range: Range, y_range: Range, batch: Batch) -> Integers:
    x, y = _points(dataset, batch)
    return cell_counts(x, y, x_range, y_range)
