"""The reducer that gives Moments by key: one group of them for each combination of labels."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError, listed
from slopewise.numerics.arrays import NO_MATRIX, Codes, Integers
from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.groups.sums import CodedRows
from slopewise.sources.batch import Batch, Reducer, Summary
from slopewise.sources.engines.threads import in_threads
from slopewise.sources.labels import by_position, tidied, warn_of_case
from slopewise.spec.block import Block
from slopewise.spec.dataset import Dataset
from slopewise.spec.groups.numbering import Numbering
from slopewise.spec.groups.running_sums import GroupSums, Share, share_of

# Each group holds the products of all its columns. Those of a wide model may take 4 GB in all.
_NARROW, MAX_GROUP_PRODUCTS = 8, 2**28


class Groups(NamedTuple):
    keys: pl.DataFrame
    """A row for each group, sorted, with nulls last."""

    moments: Moments

    def merge(self, other: "Groups") -> "Groups":
        if self.keys.is_empty() or other.keys.is_empty():
            return other if self.keys.is_empty() else self
        keys, targets = sorted_keys(pl.concat([self.keys, other.keys], how="vertical_relaxed"))
        left, right = np.split(targets, [len(self.keys)])
        total = self.moments.regroup(left, len(keys))
        total.take_in(other.moments, right)
        return Groups(keys, total)


def summarise_groups(dataset: Dataset, names: Sequence[str]) -> Groups:
    """One pass, in the groups that these columns of labels make."""
    if not names or len(set(names)) < len(names):
        raise SlopewiseError("by must give one or more different columns that name the groups.")
    fold = functools.partial(_fold, dataset, names)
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


def reduce_in_groups(
    dataset: Dataset,
    keys: pl.DataFrame | None,
    summarise: Callable[[CodedRows], Summary],
    merge: Callable[[Summary, Summary], Summary],
) -> Summary:
    """Summarise the rows, complete or not, of the groups in ``keys``, or all of them as one."""
    columns = len(dataset.spec.columns) + 1

    def of_piece(block: Block) -> Summary:
        codes = np.zeros(block.size, np.int32)
        if keys is not None:
            codes[:] = block.of_rows(group_of_rows(keys, block.batch))
        rows = CodedRows(codes, *block.matrix.dense(columns)[:2], block.weights)
        return summarise(rows.take(np.flatnonzero(codes >= 0)))

    def of_batch(batch: Batch) -> Summary:
        return functools.reduce(merge, map(of_piece, dataset.unchecked(batch).pieces(columns)))

    return dataset.table.reduce(Reducer(of_batch, merge))


def _fold(dataset: Dataset, names: Sequence[str], batches: Iterable[Batch]) -> Groups:
    """A pipeline: one thread numbers the groups, and all of them read and sum."""
    width = len(dataset.spec.columns) + 1
    index, sums = Numbering(len(names)), GroupSums(width)
    if width > len(dataset.table.numbers):
        batches = (piece for batch in batches for piece in batch.split(width))

    def number(batch: Batch) -> tuple[Batch, Codes]:
        codes = index.encode([batch.labels[name] for name in names])
        if width > _NARROW:
            _require_room(names, int(codes.max(initial=0)) + 1, width)
        return batch, codes

    def read(numbered: tuple[Batch, Codes]) -> tuple[Share, list[float]]:
        batch, codes = numbered
        if columns := dataset.in_place(batch):
            rows = CodedRows(codes, columns, NO_MATRIX, dataset.weights(batch))
        else:
            block = dataset.unchecked(batch)
            rows = CodedRows(codes, *block.matrix.dense(width)[:2], block.weights)
        return share_of(rows), dataset.precision(batch)

    precision = np.zeros(width)
    for share, stored in in_threads(read, in_threads(number, batches, threads=1)):
        sums.add(share)
        precision = np.maximum(precision, stored)
    labels = dict(zip(names, map(tidied, index.labels()), strict=True))
    keys, targets = sorted_keys(pl.DataFrame(labels))
    moments = sums.finish(targets, len(keys))._replace(precision=precision)
    if len(present := np.flatnonzero(moments.n + moments.n_dropped)) == len(keys):
        return Groups(keys, moments)
    return Groups(keys[present], moments.take(present))


def _require_room(names: Sequence[str], groups: int, columns: int) -> None:
    if groups * (columns + 1) ** 2 > MAX_GROUP_PRODUCTS:
        raise SlopewiseError(
            f"The sums of {columns:,} columns in the {groups:,} or more groups of {listed(names)} "
            "would take over 4 GB, which is the limit. Use fewer terms."
        )


def sorted_keys(keys: pl.DataFrame) -> tuple[pl.DataFrame, Integers]:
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
