"""Standard errors for rows that come in clusters, within which errors may be correlated."""

import functools
from typing import NamedTuple

import numpy as np
import polars as pl

from slopewise.advice import Option
from slopewise.errors import OptionError, SlopewiseError
from slopewise.numerics.arrays import Floats, Integers
from slopewise.regression.model.model import Covariance
from slopewise.regression.model.residuals import FittedRows, Residuals
from slopewise.sources.labels import GroupIndex, tidied
from slopewise.typing import StdErrors

# Clusters' products are held in memory: this many take 1 GB.
MAX_PRODUCTS = 2**27
# Where the other clusters hold less than this share of the information, they hold none.
_NOTHING = 1e-10


class _ClusterSums(NamedTuple):
    keys: pl.Series
    scores: Floats
    """``[cluster, i]`` is Σz·e."""
    squares: Floats
    """``[cluster, i, j]`` is Σzz', or empty where it is not needed."""

    @staticmethod
    def of(rows: Residuals, column: str, *, has_squares: bool) -> "_ClusterSums":
        labels = tidied(rows.block.batch.labels[column])
        keys, codes = _numbered(
            labels if rows.block.kept is None else labels.gather(rows.block.kept)
        )
        basis, count = rows.basis, len(keys)
        _require_room(count, basis.components * has_squares)
        squares = basis.squares_by(codes, count) if has_squares else np.empty((count, 0, 0))
        return _ClusterSums(keys, basis.times(rows.weighted).sums_by(codes, count), squares)

    def merge(self, other: "_ClusterSums") -> "_ClusterSums":
        if self.keys.is_empty() or other.keys.is_empty():
            return other if self.keys.is_empty() else self
        keys, codes = _numbered(pl.concat([self.keys, other.keys]))
        _require_room(len(keys), self.squares.shape[1])
        totals = [np.zeros((len(keys), *part.shape[1:])) for part in self[1:]]
        for part, targets in zip((self, other), np.split(codes, [len(self.keys)]), strict=True):
            totals[0][targets] += part.scores
            totals[1][targets] += part.squares
        return _ClusterSums(keys, *totals)


def clustered(fitted: FittedRows, kind: StdErrors) -> Covariance:
    """The cluster jackknife (MacKinnon, Nielsen and Webb, 2023), or Stata's sandwich, ``"hc1"``.

    Without cluster g the coefficients move by (I − Σzz')⁻¹·Σz·e, so no fit is made again.
    """
    model, column = fitted.model, fitted.model.spec.cluster
    assert column is not None
    if kind == "hac":
        raise OptionError(
            Option("std_errors", "hac"),
            " is for one series in time. Leave it out with ",
            Option("cluster"),
            ".",
        )
    is_jackknife = kind != "hc1"
    summarise = functools.partial(_ClusterSums.of, column=column, has_squares=is_jackknife)
    keys, scores, squares = fitted.reduce(summarise, _ClusterSums.merge)
    if (count := len(keys)) < 2:
        raise SlopewiseError(f"{column!r} names one cluster, and at least two are needed.")
    dfs = np.full(model.p, count - 1.0)
    if not is_jackknife:
        factor = count / (count - 1) * (model.n - 1) / model.df_error
        scores = scores @ fitted.axes.T
        return Covariance("hc1", factor * scores.T @ scores, None, dfs, count)
    shares, axes = np.linalg.eigh(np.eye(model.p) - squares)
    if (needed := np.flatnonzero(shares[:, 0] < _NOTHING)).size:
        raise SlopewiseError(
            f"Without the cluster {keys[int(needed[0])]!r} of {column!r} the model cannot be "
            "fitted, so the jackknife has no standard errors. Give ",
            Option("std_errors", "hc1"),
            " as well.",
        )
    moves = np.einsum("gij,gj->gi", axes, np.einsum("gij,gi->gj", axes, scores) / shares)
    moves = moves @ fitted.axes.T
    return Covariance("hc3", (count - 1) / count * moves.T @ moves, None, dfs, count)


def _numbered(labels: pl.Series) -> tuple[pl.Series, Integers]:
    index = GroupIndex(1)
    codes = index.encode([labels]).astype(np.int64)
    return index.labels()[0], codes


def _require_room(clusters: int, size: int) -> None:
    if clusters * size**2 > MAX_PRODUCTS:
        raise SlopewiseError(
            f"The jackknife of {size:,} coefficients over {clusters:,} clusters would take over "
            "1 GB. Give ",
            Option("std_errors", "hc1"),
            " as well, which so many clusters make accurate.",
        )
