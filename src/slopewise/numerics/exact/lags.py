"""Sums of products of rows with their near neighbours, which merge across batches."""

from typing import NamedTuple

import numpy as np

from slopewise.numerics.arrays import Floats


class LagProducts(NamedTuple):
    products: Floats
    """``[lag]`` is the matrix Σ v(t)·v(t + lag)ᵀ, from lag 0."""

    head: Floats
    """The first vectors, as columns: as many as there are lags, to pair with earlier rows."""

    tail: Floats

    @staticmethod
    def of(vectors: Floats, lags: int) -> "LagProducts":
        """``vectors`` has a column for each row of the data."""
        n = vectors.shape[1]
        products = [
            inner_products(vectors[:, : max(n - lag, 0)], vectors[:, lag:])
            for lag in range(lags + 1)
        ]
        head, tail = vectors[:, :lags], vectors[:, max(n - lags, 0) :]
        return LagProducts(np.array(products), head.copy(), tail.copy())

    def merge(self, later: "LagProducts") -> "LagProducts":
        lags = len(self.products) - 1
        seam, before, after = (
            LagProducts.of(vectors, lags).products
            for vectors in (np.hstack([self.tail, later.head]), self.tail, later.head)
        )
        tail = np.hstack([self.tail, later.tail])
        return LagProducts(
            self.products + later.products + (seam - before - after),
            np.hstack([self.head, later.head])[:, :lags],
            tail[:, max(tail.shape[1] - lags, 0) :],
        )


def inner_products(a: Floats, b: Floats) -> Floats:
    """a·b'. For a few long rows BLAS gains nothing, and its threads would compete with ours."""
    products: Floats = np.einsum("in,jn->ij", a, b) if len(a) <= 4 else a @ b.T
    return products
