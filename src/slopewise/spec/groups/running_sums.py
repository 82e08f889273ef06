"""Sum a stream of rows in any number of groups, in memory that grows only with that number.

Summing a group has a fixed cost, so a batch that has only a few rows for each is held back until
there are more. It is dealt into bundles of groups, each of which is then summed within the cache.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from slopewise.numerics.arrays import Integers
from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.groups.sums import (
    CodedRows,
    in_groups,
    moments_by_group,
)
from slopewise.sources.engines.threads import in_threads

_ROWS_FOR_A_GROUP, _MOST_HELD_FOR_A_GROUP = 16, 128
_BUNDLE_BITS = 11


class Summed(NamedTuple):
    groups: range
    moments: Moments


Share = Summed | dict[int, CodedRows]
"""What one batch adds: its Moments, or its rows by bundle."""


def share_of(rows: CodedRows) -> Share:
    if not len(rows.codes):
        return {}
    groups = range(rows.codes.min(), rows.codes.max() + 1)
    if len(rows.codes) >= _ROWS_FOR_A_GROUP * len(groups):
        return Summed(groups, moments_by_group(rows, groups))
    bundles = range(groups.start >> _BUNDLE_BITS, (groups[-1] >> _BUNDLE_BITS) + 1)
    rows, ends = in_groups(rows, bundles, _BUNDLE_BITS)
    rows, spans = rows._replace(high=np.asarray(rows.high)), itertools.pairwise([0, *ends.tolist()])
    return {i: rows.take(slice(a, b)) for i, (a, b) in zip(bundles, spans, strict=True) if a < b}


class GroupSums:
    def __init__(self, columns: int) -> None:
        self._total = Moments.empty(columns, 0)
        self._held: defaultdict[int, list[CodedRows]] = defaultdict(list)
        self._rows_held = 0

    def add(self, share: Share) -> None:
        if isinstance(share, Summed):
            self._take_in(share)
            return
        for bundle, rows in share.items():
            self._held[bundle].append(rows)
            self._rows_held += len(rows.codes)
        if self._rows_held >= _MOST_HELD_FOR_A_GROUP * len(self._held) << _BUNDLE_BITS:
            for summed in self._released():
                self._take_in(summed)

    def finish(self, targets: Integers, groups: int) -> Moments:
        """New groups, of which ``targets[g]`` takes in group g."""
        total = self._total.take(slice(len(targets)))
        total = total.regroup(targets[: total.groups], groups)
        for span, moments in self._released():
            total.take_in(moments, targets[span.start : span.stop])
        return total

    def _released(self) -> Iterator[Summed]:
        def summed(parts: list[CodedRows]) -> Summed:
            rows = CodedRows.joined(parts)
            groups = range(rows.codes.min(), rows.codes.max() + 1)
            return Summed(groups, moments_by_group(rows, groups))

        self._rows_held = 0
        return in_threads(summed, map(self._held.pop, sorted(self._held)))

    def _take_in(self, summed: Summed) -> None:
        groups, total = summed.groups, self._total
        if groups.stop > total.groups:
            self._total = total.regroup(np.arange(total.groups), max(groups.stop, 2 * total.groups))
        self._total.take_in(summed.moments, np.arange(groups.start, groups.stop))
