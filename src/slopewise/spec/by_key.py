"""The reducer that gives Moments by key: one group of them for each combination of labels."""

import functools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.numerics.arrays import Integers
from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.groups.codes import Codes
from slopewise.numerics.groups.partition import moments_by_sorting
from slopewise.numerics.groups.scatter import GroupSums
from slopewise.sources.batch import Batch, Reducer
from slopewise.sources.engines.threads import cores, in_threads
from slopewise.sources.labels import GroupIndex, by_position, tidied, warn_of_case
from slopewise.spec.dataset import Block, Dataset

_MOST_SHARDS = 8  # each reads every row's code, so more gain nothing
_WORTH_A_THREAD = 10_000  # groups


class Groups(NamedTuple):
    keys: pl.DataFrame
    """A row for each group, sorted, with nulls last."""

    moments: Moments

    def merge(self, other: "Groups") -> "Groups":
        if self.keys.is_empty() or other.keys.is_empty():
            return other if self.keys.is_empty() else self
        keys, targets = _sorted(pl.concat([self.keys, other.keys], how="vertical_relaxed"))
        left, right = np.split(targets, [len(self.keys)])
        total = self.moments.regroup(left, len(keys))
        total.take_in(other.moments, right)
        return Groups(keys, total)


def summarise_groups(dataset: Dataset) -> Groups:
    """One pass over a line's dataset, in the groups of its Spec's ``by``."""
    names = dataset.spec.by
    if len(dataset.spec.columns) != 1:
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
    labels = by_position(tidied(batch.labels[key.name]).cast(key.dtype) for key in keys)
    numbered = by_position([*keys, pl.Series(np.arange(len(keys)))])
    found = labels.join(numbered, labels.columns, "left", nulls_equal=True, maintain_order="left")
    return found.to_series(-1).fill_null(-1).to_numpy()


class _Staged(NamedTuple):
    """A batch on its way through the stages of ``_fold``."""

    batch: Batch
    codes: Codes
    groups: int
    """How many have been seen so far."""

    summed: tuple[Integers, Moments] | None = None
    unsummed: Block | None = None


def _fold(dataset: Dataset, batches: Iterable[Batch]) -> Groups:
    """A pipeline: number the groups, sum a batch of large ones, or else add it to each shard."""
    names = dataset.spec.by
    index, bits = GroupIndex(len(names)), min(cores(), _MOST_SHARDS).bit_length() - 1
    shards = [GroupSums(shard, bits) for shard in range(2**bits)]

    def number(batch: Batch) -> _Staged:
        return _Staged(batch, index.encode([batch.labels[name] for name in names]), index.size)

    def read(rows: _Staged) -> _Staged:
        block = dataset.unchecked(rows.batch)
        summed = moments_by_sorting(rows.codes, *block.arrays)
        return rows._replace(summed=summed, unsummed=block if summed is None else None)

    def scatter(shard: GroupSums, rows: _Staged) -> _Staged:
        if rows.unsummed is not None:
            shard.add(rows.codes, rows.groups, *rows.unsummed.arrays)
        return rows

    stages = in_threads(read, in_threads(number, batches, threads=1))
    for shard in shards:
        stages = in_threads(functools.partial(scatter, shard), stages, threads=1)

    precision, summed = [0.0, 0.0], Moments.empty(2, 0)
    for rows in stages:
        precision = list(map(max, precision, dataset.precision(rows.batch)))
        if rows.summed is not None:
            if rows.groups > len(summed.n):
                summed = summed.regroup(np.arange(len(summed.n)), 2 * rows.groups)
            summed.take_in(rows.summed[1], rows.summed[0])
    labels = dict(zip(names, map(tidied, index.labels()), strict=True))
    keys, targets = _sorted(pl.DataFrame(labels))
    total = summed.take(slice(len(targets))).regroup(targets[: len(summed.n)], len(keys))
    _finish(shards, targets, total)
    return Groups(keys, total.with_precision(precision))


def _finish(shards: list[GroupSums], targets: Integers, total: Moments) -> None:
    """Each thread fills a range of the result."""

    def fill(start: int) -> None:
        for shard in shards:
            shard.finish(targets, total, range(start, start + step))

    step = max(-(-len(total.n) // cores()), _WORTH_A_THREAD)
    list(in_threads(fill, range(0, len(total.n), step)))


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
