"""Number the groups of a stream of rows, without hashing where their labels are already numbers."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from slopewise.numerics.arrays import Codes
from slopewise.sources.labels import GroupIndex

# Labels lie close together if at least one in so many of the numbers between them is a label.
_SPARSEST = 8
_FEWEST_ROWS = 4096


class Numbering:
    """Whole numbers that lie close together are their own codes, so some may have no rows.

    The first batch that is not like that hands the labels so far to a GroupIndex.
    """

    def __init__(self, columns: int) -> None:
        self._index, self._is_direct = GroupIndex(columns), columns == 1
        self._span, self._dtype = range(0), pl.DataType()

    def encode(self, labels: Sequence[pl.Series]) -> Codes:
        if self._is_direct:
            if (codes := self._direct(labels[0])) is not None:
                return codes
            if self._span:
                self._index.encode(self.labels())
            self._is_direct = False
        return self._index.encode(labels)

    def labels(self) -> list[pl.Series]:
        """The labels of each code."""
        if not self._is_direct:
            return self._index.labels()
        return [pl.Series(np.arange(self._span.start, self._span.stop)).cast(self._dtype)]

    def _direct(self, labels: pl.Series) -> Codes | None:
        if not labels.dtype.is_integer() or labels.dtype in (pl.Int128, pl.UInt128):
            return None
        if labels.has_nulls() or len(labels) < (1 if self._span else _FEWEST_ROWS):
            return None
        keys, span = labels.to_numpy(), self._span
        least, greatest = int(keys.min()), int(keys.max())
        start = span.start if span else (0 if 0 <= 2 * least <= greatest else least)
        if not start <= least <= greatest < min(start + len(span) + _SPARSEST * len(keys), 2**31):
            return None
        codes: Codes = np.subtract(
            keys, start, out=np.empty(len(keys), np.int32), dtype=np.int64, casting="unsafe"
        )
        if (added := greatest + 1 - start - len(span)) > len(span):
            is_present = np.zeros(len(span) + added, bool)
            is_present[codes] = True
            if _SPARSEST * np.count_nonzero(is_present) < added:
                return None
        self._span, self._dtype = range(start, start + len(span) + max(added, 0)), labels.dtype
        return codes
