"""A vector for each row of the data, which may begin with a component for each of many groups."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slopewise.numerics.arrays import NO_VECTOR, Floats, Integers, of_rows
from slopewise.numerics.ranks.ranking import stable_order

_NO_CODES: Integers = np.empty(0, np.int64)
_VALUES_FOR_A_CALL = 5000  # Taking one key's rows by themselves costs as much as so many products.


class Vectors(NamedTuple):
    """Of the first ``groups`` components only that of the row's own group is not 0."""

    rest: Floats
    """``[i, row]``: the components after those."""

    own: Floats = NO_VECTOR
    codes: Integers = _NO_CODES
    groups: int = 0

    @property
    def size(self) -> int:
        return int(self.rest.shape[1])

    @property
    def components(self) -> int:
        return self.groups + len(self.rest)

    @staticmethod
    def joined(parts: Sequence["Vectors"]) -> "Vectors":
        arrays = (
            np.concatenate(each, axis=-1) for each in zip(*(p[:3] for p in parts), strict=True)
        )
        return Vectors._make([*arrays, parts[0].groups])

    def take(self, rows: slice | Integers) -> "Vectors":
        own, codes = of_rows(self.own, rows), of_rows(self.codes, rows)
        return Vectors(self.rest[:, rows], own, codes, self.groups)

    def times(self, factors: Floats) -> "Vectors":
        own = self.own * factors if self.groups else self.own
        return self._replace(rest=self.rest * factors, own=own)

    def followed_by(self, component: Floats) -> "Vectors":
        return self._replace(rest=np.vstack([self.rest, component]))

    def dense(self) -> Floats:
        """``[i, row]``, with every component."""
        if not self.groups:
            return self.rest
        dense = np.zeros((self.components, self.size))
        dense[self.codes, np.arange(self.size)], dense[self.groups :] = self.own, self.rest
        return dense

    def squared_lengths(self) -> Floats:
        squares: Floats = np.einsum("in,in->n", self.rest, self.rest)
        return squares + self.own**2 if self.groups else squares

    def along(self, axes: Floats) -> Floats:
        """``[j, row]``: the inner product with each column of ``axes``."""
        products: Floats = np.einsum("ij,in->jn", axes[self.groups :], self.rest)
        if self.groups:
            products += axes.T.take(self.codes, axis=1) * self.own
        return products

    def fit_of(self, values: Floats) -> Floats:
        """The projection of a value for each row onto these components, if they are orthonormal."""
        overlaps = self.rest @ values
        if not self.groups:
            return overlaps @ self.rest
        own = np.bincount(self.codes, self.own * values, self.groups)
        projection: Floats = overlaps @ self.rest + self.own * own[self.codes]
        return projection

    def products(self, other: "Vectors") -> Floats:
        """Σ a·bᵀ, over the rows of these and of others like them."""
        a, b, groups = self.rest, other.rest, self.groups
        # For a few long rows BLAS gains nothing, and its threads would compete with ours.
        rest: Floats = np.einsum("in,jn->ij", a, b) if len(a) <= 4 else a @ b.T
        if not groups:
            return rest
        both = np.bincount(self.codes * groups + other.codes, self.own * other.own, groups**2)
        across = _sums(b * self.own, self.codes, groups)
        down = _sums(a * other.own, other.codes, groups)
        return np.block([[both.reshape(groups, groups), across], [down.T, rest]])

    def sums_by(self, keys: Integers, count: int) -> Floats:
        """``[key, i]``: the sum of the vectors that have each of ``count`` keys."""
        rest = _sums(self.rest, keys, count)
        if not self.groups:
            return rest
        own = np.bincount(keys * self.groups + self.codes, self.own, count * self.groups)
        return np.hstack([own.reshape(count, self.groups), rest])

    def squares_by(self, keys: Integers, count: int) -> Floats:
        """``[key, i, j]``: Σ v·vᵀ, likewise."""
        groups, squares = self.groups, np.zeros((count, self.components, self.components))
        if count * _VALUES_FOR_A_CALL < (self.size + _VALUES_FOR_A_CALL) * len(self.rest) ** 2:
            in_order, ends = self.take(stable_order(keys)), np.bincount(keys, None, count).cumsum()
            for key, (start, stop) in enumerate(itertools.pairwise([0, *ends.tolist()])):
                some = in_order.take(slice(start, stop))
                squares[key] = some.products(some)
            return squares
        for i, component in enumerate(self.rest, groups):
            earlier = self._replace(rest=self.rest[: i + 1 - groups]).times(component)
            squares[:, i, : i + 1] = squares[:, : i + 1, i] = earlier.sums_by(keys, count)
        if groups:
            np.add.at(squares, (keys, self.codes, self.codes), self.own**2)
        return squares


def _sums(values: Floats, keys: Integers, count: int) -> Floats:
    sums = np.array([np.bincount(keys, row, count) for row in values], float)
    return sums.reshape(len(values), count).T
