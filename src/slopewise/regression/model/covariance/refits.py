"""Fits of the same model to some of its rows, found from sums in its orthonormal basis z.

Rows with the sums Σzz' and Σz·e move the coordinates of the estimates by (Σzz')⁻¹·Σz·e. That
is well conditioned however the model is, so no fit is made again.
"""

import functools
import math
from typing import NamedTuple

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.numerics.arrays import Floats, Integers
from slopewise.numerics.groups.vectors import Vectors
from slopewise.regression.model.residuals import FittedRows, Residuals
from slopewise.sources.labels import GroupIndex, by_position, tidied
from slopewise.spec.groups.by_key import sorted_keys
from slopewise.spec.groups.numbering import Numbering

# The products of all the cells are held in memory: this many take 1 GB.
MAX_PRODUCTS = 2**27
# Rows that hold less than this share of the information in some direction hold none.
_NOTHING = 1e-10
_WAITING = 2**24  # values


class TooManyProductsError(SlopewiseError):
    """A refusal that each caller words in its own way."""


class CellRows(NamedTuple):
    """Rows that are not summed yet, since their cells' products would be larger than they are."""

    keys: pl.DataFrame
    """The cluster of each, and then any absorbed level."""
    basis: Vectors
    errors: Floats

    @property
    def size(self) -> int:
        return self.basis.rest.size

    @staticmethod
    def joined(parts: list["CellRows"]) -> "CellRows":
        keys, bases, errors = zip(*parts, strict=True)
        return CellRows(
            pl.concat(keys, how="vertical_relaxed"), Vectors.joined(bases), np.concatenate(errors)
        )


class CellSums(NamedTuple):
    """Sums over the rows that share a cluster, and also a level if levels are absorbed."""

    clusters: pl.Series
    levels: Integers
    scores: Floats
    """``[cell, i]`` is Σz·e."""
    squares: Floats
    """``[cell, i, j]`` is Σzz', or empty where it is not needed."""

    @property
    def size(self) -> int:
        return self.scores.size + self.squares.size

    @staticmethod
    def of(rows: CellRows, *, has_squares: bool) -> "CellSums":
        keys = rows.keys.get_columns()
        numbering = Numbering(len(keys))
        codes = numbering.encode(keys).astype(np.int64)
        clusters, *levels = numbering.labels()
        basis, count = rows.basis, len(clusters)
        require_room(count, basis.components * has_squares)
        cells = CellSums(
            tidied(clusters),
            levels[0].to_numpy().astype(np.int64) if levels else np.zeros(count, np.int64),
            basis.times(rows.errors).sums_by(codes, count),
            basis.squares_by(codes, count) if has_squares else np.empty((count, 0, 0)),
        )
        is_present = np.bincount(codes, minlength=count) > 0
        return cells if is_present.all() else cells.take(np.flatnonzero(is_present))

    @staticmethod
    def joined(given: "list[CellSums | CellRows]") -> "CellSums":
        parts = [part for part in given if isinstance(part, CellSums)]
        if held := [part for part in given if isinstance(part, CellRows)]:
            parts.append(CellSums.of(CellRows.joined(held), has_squares=True))
        parts = [part for part in parts if len(part.levels)] or parts[:1]
        clusters = pl.concat([part.clusters.to_frame("") for part in parts], how="vertical_relaxed")
        levels, scores, squares = map(
            np.concatenate, zip(*(part[1:] for part in parts), strict=True)
        )
        index = GroupIndex(2)
        codes = index.encode([clusters.to_series(), pl.Series(levels)]).astype(np.int64)
        require_room(index.size, squares.shape[1])
        keys, count = index.labels(), index.size
        sums = summed(scores, codes, count), summed(squares, codes, count)
        return CellSums(keys[0], keys[1].to_numpy(), *sums)

    def take(self, cells: Integers) -> "CellSums":
        return CellSums(
            self.clusters.gather(cells), self.levels[cells], self.scores[cells], self.squares[cells]
        )

    def numbered(self) -> tuple[pl.Series, Integers]:
        """The clusters in order, and the place among them of each cell's."""
        keys, codes = sorted_keys(self.clusters.to_frame(""))
        return keys.to_series(), codes


def cell_sums(fitted: FittedRows, *, has_squares: bool) -> CellSums:
    """One pass. Without clusters, each row is one."""
    summarise = functools.partial(_of_batch, fitted.model.spec.cluster, has_squares)
    return CellSums.joined(fitted.reduce(summarise, _merged))


def _of_batch(column: str | None, has_squares: bool, rows: Residuals) -> list[CellSums | CellRows]:
    clusters = pl.Series(rows.positions) if column is None else rows.block.labels(column)
    keys = [clusters] if rows.levels_are_terms else [clusters, pl.Series(rows.levels)]
    held = CellRows(by_position(keys), rows.basis, rows.weighted)
    if has_squares and rows.size < clusters.n_unique() * held.basis.components / 4:
        return [held]
    return [CellSums.of(held, has_squares=has_squares)]


def _merged(
    left: list[CellSums | CellRows], right: list[CellSums | CellRows]
) -> list[CellSums | CellRows]:
    """Parts wait until they outweigh the first, so that each cell is merged only a few times."""
    first, *later = parts = left + right
    is_due = sum(part.size for part in later) > max(first.size, _WAITING)
    return [CellSums.joined(parts)] if is_due else parts


def summed(values: Floats, codes: Integers, count: int) -> Floats:
    """The sums along the first axis, for each of ``count`` codes."""
    flat = values.reshape(len(values), math.prod(values.shape[1:]))
    if len(values) == count and np.bincount(codes, minlength=1).max() == 1:
        (totals := np.empty_like(flat))[codes] = flat
    elif flat.shape[1] < len(values):
        totals = np.array([np.bincount(codes, column, count) for column in flat.T], float).T
    else:
        np.add.at(totals := np.zeros((count, flat.shape[1])), codes, flat)
    return totals.reshape(count, *values.shape[1:])


class Moves(NamedTuple):
    moves: Floats
    """``[refit, i]``. It is arbitrary in the directions that a refit cannot estimate."""
    lacking: Integers
    """The refits that have such directions."""
    blind: Floats
    """``[that refit, i, j]``: the projection onto them."""

    @staticmethod
    def of(squares: Floats, scores: Floats) -> "Moves":
        """From each refit's Σzz' and Σz·e."""
        moves = np.empty(scores.shape)
        # The eigenvalues are near 1 or below, so the determinant is tiny if one of them is.
        is_sound = np.linalg.det(squares) > 1e4 * _NOTHING
        moves[is_sound] = np.linalg.solve(squares[is_sound], scores[is_sound, :, None])[..., 0]
        if not (doubtful := np.flatnonzero(~is_sound)).size:
            return Moves(moves, doubtful, squares[:0])
        shares, axes = np.linalg.eigh(squares[doubtful])
        is_blind = shares < _NOTHING
        along = np.einsum("gij,gi->gj", axes, scores[doubtful]) / np.where(is_blind, np.inf, shares)
        moves[doubtful] = np.einsum("gij,gj->gi", axes, along)
        lacks = is_blind.any(axis=1)
        null = axes[lacks] * is_blind[lacks, None]
        return Moves(moves, doubtful[lacks], null @ null.swapaxes(1, 2))

    def along(self, axes: Floats) -> Floats:
        """``[refit, j]``: the move of the estimate that has column j as its coordinates, or NaN."""
        moves, units = self.moves @ axes, axes / np.abs(axes).max(axis=0)
        is_unseen = (units * (self.blind @ units)).sum(axis=1) > _NOTHING
        moves[self.lacking] = np.where(is_unseen, np.nan, moves[self.lacking])
        return moves


def without_each(cells: CellSums, clusters: Integers, *, are_absorbed: bool) -> Moves:
    """The jackknife: the fit without each cluster, given the cluster of each cell."""
    scores, squares, count = cells.scores, cells.squares, int(clusters.max()) + 1
    if are_absorbed:
        # What is left of a level is centred anew. Coordinate 0 gives the cell's share of it.
        left = 1 - squares[:, 0, 0]
        pulls = squares[:, 0] / np.where(left > _NOTHING, left, np.inf)[:, None]
        scores = scores + pulls * scores[:, :1]
        squares = squares + pulls[:, :, None] * squares[:, None, 0]
        scores[:, 0] = squares[:, 0] = squares[:, :, 0] = 0.0
    rest = np.eye(scores.shape[1]) - summed(squares, clusters, count)
    return Moves.of(rest, -summed(scores, clusters, count))


def resampled(cells: CellSums, times: Floats, *, are_absorbed: bool) -> Moves:
    """The fits that take each cell so many times: ``times`` is ``[refit, cell]``."""
    count, size = cells.scores.shape
    squares = (times @ cells.squares.reshape(count, -1)).reshape(-1, size, size)
    scores = times @ cells.scores
    if are_absorbed:  # Each level is centred anew, as in the jackknife.
        own = np.column_stack([cells.squares[:, 0], cells.scores[:, 0]])
        totals = summed(times.T[:, :, None] * own[:, None], cells.levels, cells.levels.max() + 1)
        totals = totals.swapaxes(0, 1)  # [refit, level, i]
        pulls = totals[..., :-1] / np.where(totals[..., :1] > 0, totals[..., :1], np.inf)
        between = pulls.swapaxes(1, 2) @ totals
        squares, scores = squares - between[..., :-1], scores - between[..., -1]
        squares[:, 0, 0] = 1.0
    return Moves.of(squares, scores)


def require_room(cells: int, size: int) -> None:
    if cells * size**2 > MAX_PRODUCTS:
        raise TooManyProductsError(f"{size:,} coefficients in {cells:,} or more sets of rows")
