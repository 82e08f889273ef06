"""Sums of products of rows with their near neighbours, which merge across batches."""

from typing import NamedTuple

import numpy as np

from slopewise.numerics.arrays import Floats
from slopewise.numerics.groups.vectors import Vectors


class LagProducts(NamedTuple):
    products: Floats
    """``[lag]`` is the matrix Σ v(t)·v(t + lag)ᵀ, from lag 0."""

    head: Floats
    """The first vectors, as columns: as many as there are lags, to pair with earlier rows."""

    tail: Floats

    @staticmethod
    def of(vectors: Vectors, lags: int) -> "LagProducts":
        def all_but_last(count: int) -> int:
            return max(vectors.size - count, 0)

        products = [
            vectors.take(slice(all_but_last(lag))).products(vectors.take(slice(lag, None)))
            for lag in range(lags + 1)
        ]
        head, tail = vectors.take(slice(lags)), vectors.take(slice(all_but_last(lags), None))
        return LagProducts(np.array(products), head.dense().copy(), tail.dense().copy())

    def merge(self, later: "LagProducts") -> "LagProducts":
        lags = len(self.products) - 1
        seam, before, after = (
            LagProducts.of(Vectors(vectors), lags).products
            for vectors in (np.hstack([self.tail, later.head]), self.tail, later.head)
        )
        tail = np.hstack([self.tail, later.tail])
        return LagProducts(
            self.products + later.products + (seam - before - after),
            np.hstack([self.head, later.head])[:, :lags],
            tail[:, max(tail.shape[1] - lags, 0) :],
        )
