"""The reducer that gives Moments for each group of rows."""

import functools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from slopewise.data.batch import Batch, Reducer
from slopewise.data.column import Clock
from slopewise.data.dataset import Block, Dataset, Summary
from slopewise.data.labels import GroupIndex, by_position, tidied, warn_of_case
from slopewise.data.local import cores, in_threads
from slopewise.errors import SlopewiseError
from slopewise.numerics.arrays import Integers
from slopewise.numerics.codes import Codes
from slopewise.numerics.moments import Moments
from slopewise.numerics.partition import moments_by_sorting
from slopewise.numerics.scatter import GroupSums

_MOST_SHARDS = 8  # each reads every row's code, so more gain nothing
_FEWEST_SHARED_ROWS = 50_000

_Read = tuple[Batch, Codes, int, Block, tuple[Integers, Moments] | None]


class Groups(NamedTuple):
    keys: pl.DataFrame
    """A row for each group, sorted, with nulls last."""

    summary: Summary

    def merge(self, other: "Groups") -> "Groups":
        if self.keys.is_empty() or other.keys.is_empty():
            return other if self.keys.is_empty() else self
        keys, targets = _sorted(pl.concat([self.keys, other.keys], how="vertical_relaxed"))
        sides = zip((self.summary, other.summary), np.split(targets, [len(self.keys)]), strict=True)
        left, right = (
            side._replace(moments=side.moments.regroup(places, len(keys))) for side, places in sides
        )
        return Groups(keys, left.merge(right))


def summarise_groups(dataset: Dataset) -> Groups:
    """One pass over a line's dataset, whose labels are the keys."""
    names = dataset.table.labels
    if len(dataset.design.terms) != 1:
        raise SlopewiseError("Groups are fitted with a straight line. Give exactly one x.")
    if not names or len(set(names)) < len(names):
        raise SlopewiseError("by must give one or more different columns that name the groups.")
    fold = functools.partial(_fold, dataset)
    groups = dataset.table.reduce(Reducer(lambda batch: fold([batch]), Groups.merge, fold))
    for column in groups.keys:
        warn_of_case(column)
    return groups


def group_of_rows(keys: pl.DataFrame, batch: Batch) -> Integers:
    """The position among ``keys`` of each row's labels, or −1."""
    if not batch.size:
        return np.empty(0, np.int64)
    labels = by_position(tidied(a).cast(b.dtype) for a, b in zip(batch.labels, keys, strict=True))
    numbered = by_position([*keys, pl.Series(np.arange(len(keys)))])
    found = labels.join(numbered, labels.columns, "left", nulls_equal=True, maintain_order="left")
    return found.to_series(-1).fill_null(-1).to_numpy()


def _fold(dataset: Dataset, batches: Iterable[Batch]) -> Groups:
    """Number the groups in one thread, while others sum the batches that are numbered."""
    names = dataset.table.labels
    index, sums, large = GroupIndex(len(names)), GroupSums(), Moments.empty(2, 0)
    scattered = 0  # groups that `sums` may hold. `large` holds the batches that were sorted.

    def number(batch: Batch) -> tuple[Batch, Codes, int]:
        return batch, index.encode(batch.labels), index.size

    def read(numbered: tuple[Batch, Codes, int]) -> _Read:
        batch, codes, size = numbered
        block = dataset.unchecked(batch)
        return batch, codes, size, block, moments_by_sorting(codes, *block[:3])

    precision = [0.0, 0.0]
    clocks: list[Clock | None] = []
    for batch, codes, size, block, summed in in_threads(read, in_threads(number, batches, 1)):
        precision = list(map(max, precision, dataset.design.precision(batch)))
        clocks = clocks or [column.clock for column in batch.numbers]
        if summed is None:
            sums.reserve(size)
            _scatter(sums, codes, block)
            scattered = size
        else:
            if size > len(large.n):
                large = large.regroup(np.arange(len(large.n)), 2 * size)
            large.take_in(summed[1], summed[0])
    labels = dict(zip(names, map(tidied, index.labels()), strict=True))
    keys, targets = _sorted(pl.DataFrame(labels))
    total = large.take(slice(len(targets))).regroup(targets[: len(large.n)], len(keys))
    _finish(sums, targets[:scattered], total)
    return Groups(keys, Summary(total, precision, clocks))


def _finish(sums: GroupSums, targets: Integers, total: Moments) -> None:
    """Each thread fills a range of the result."""

    def fill(start: int) -> None:
        groups = np.flatnonzero((targets >= start) & (targets < start + step))
        sums.finish(groups, targets[groups], total)

    step = max(-(-len(total.n) // cores()), _FEWEST_SHARED_ROWS)
    list(in_threads(fill, range(0, len(total.n), step)))


def _scatter(sums: GroupSums, codes: Codes, block: Block) -> None:
    shards = 2 ** (min(cores(), _MOST_SHARDS).bit_length() - 1)
    shards = shards if len(codes) >= _FEWEST_SHARED_ROWS else 1
    add = functools.partial(sums.add, codes, *block[:3], shards=shards)
    list(in_threads(add, range(shards)))


def _sorted(keys: pl.DataFrame) -> tuple[pl.DataFrame, Integers]:
    """The distinct keys in order, and the place among them of each one given."""
    if keys.width == 1:
        order = keys.to_series().arg_sort(nulls_last=True)
    else:
        plain = by_position(keys)
        order = plain.select(pl.arg_sort_by(plain.columns, nulls_last=True)).to_series()
    ordered, is_new = [column.gather(order) for column in keys], np.arange(len(keys)) == 0
    for column in ordered:
        is_new[1:] |= column[1:].ne_missing(column[:-1]).to_numpy()
    targets = np.empty(len(keys), np.int64)
    targets[order.to_numpy()] = np.cumsum(is_new) - 1
    return pl.DataFrame(ordered if is_new.all() else [c.filter(is_new) for c in ordered]), targets
