"""The second pass: each row's residual, and where it lies in the model's orthonormal basis."""

import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from slopewise.errors import SlopewiseError
from slopewise.numerics.arrays import Booleans, Codes, Floats, Integers
from slopewise.numerics.exact.project import project
from slopewise.numerics.groups.vectors import Vectors
from slopewise.regression.model.absorbed import Absorbed, Widest, dense_width
from slopewise.regression.model.least_squares import least_squares
from slopewise.regression.model.model import Model
from slopewise.spec.block import Block
from slopewise.spec.dataset import Dataset
from slopewise.spec.matrices import level_codes

Output = TypeVar("Output")

_CHEAP_PASS = 5e8  # products: about a second


class Residuals(NamedTuple):
    """The fitted rows of one batch."""

    block: Block
    images: Floats
    """Double-double ``[part, i, row]``: the coordinates, and then the residual."""

    levels: Codes | None = None
    """Each row's level, if a category is absorbed. Coordinate 0 is then that level's own."""
    level_count: int = 0
    levels_are_terms: bool = True
    """If not, they have no coefficients, and most uses need not tell their coordinates apart."""

    @property
    def raw(self) -> Floats:
        """Y − Ŷ."""
        raw: Floats = self.images[0, -1]
        return raw

    @property
    def coordinates(self) -> Floats:
        """``[i, row]``: the model's p columns, made orthonormal under the weights."""
        return self.vectors.dense()

    @property
    def vectors(self) -> Vectors:
        """The same, without the zeros of an absorbed category."""
        coordinates = self.images[0, :-1]
        if self.levels is None or not self.levels_are_terms:
            return Vectors(coordinates)
        return Vectors(
            coordinates[1:], coordinates[0], self.levels.astype(np.int64), self.level_count
        )

    @property
    def whole_basis(self) -> Vectors:
        """``basis``, with a coordinate for each level even where levels are no terms."""
        return self._replace(levels_are_terms=True).basis

    @property
    def are_alone(self) -> Booleans:
        """Whether each row is the only one of an absorbed level, and so moves no slope."""
        if self.levels_are_terms:
            return np.zeros(self.size, bool)
        shares: Floats = self.images[0, 0] ** 2 * self.weights
        return shares > 1 - 1e-12

    @property
    def basis(self) -> Vectors:
        """√w times those, which are orthonormal."""
        weights = self.block.weights
        return self.vectors.times(np.sqrt(weights)) if weights.size else self.vectors

    @property
    def size(self) -> int:
        return len(self.raw)

    @property
    def positions(self) -> Integers:
        """Where these rows stand among all the data rows of the source."""
        return self.block.positions

    @property
    def observed(self) -> Floats:
        response: Floats = self.block.high[-1]
        return response

    @property
    def fitted(self) -> Floats:
        low = (self.block.low[-1] if self.block.low.size else 0.0) - self.images[1, -1]
        fitted: Floats = (self.observed - self.raw) + low
        return fitted

    @property
    def weights(self) -> Floats:
        """The weight of each row, which is 1 if the model has none."""
        return self.block.row_weights

    @property
    def weighted(self) -> Floats:
        """√w·(Y − Ŷ), which has the same variance in every row."""
        return self.scaled(self.raw)

    def scaled(self, values: Floats) -> Floats:
        """√w·values."""
        return values * np.sqrt(self.block.weights) if self.block.weights.size else values

    def column(self, name: str) -> Floats:
        """One of the data's columns of numbers, in these rows."""
        return self.block.of_rows(self.block.batch.numbers[name].floats())


@dataclass(frozen=True, eq=False)
class FittedRows:
    """A model with the rows that it was fitted to. Each method is one more pass over them."""

    model: Model
    dataset: Dataset

    @staticmethod
    def of(dataset: Dataset) -> "FittedRows":
        return FittedRows(least_squares(dataset), dataset)

    def held(self) -> "FittedRows":
        """For one job of many passes, which need not then read and check the rows in each."""
        dataset = self.dataset.held(self.model.moments)
        return self if dataset is self.dataset else FittedRows(self.model, dataset)

    @property
    def width(self) -> int:
        return dense_width(self.model.spec)

    @property
    def is_at_hand(self) -> bool:
        """Whether another pass costs next to nothing."""
        products = self.model.n * self.width**2 + len(self.model.estimates) ** 3
        return self.dataset.table.is_small and products <= _CHEAP_PASS

    @functools.cached_property
    def absorbed(self) -> Absorbed | None:
        widest = Widest.of(self.model.spec)
        return None if widest is None else Absorbed.of(widest, self.dataset)

    @functools.cached_property
    def axes(self) -> Floats:
        """The axes of the rows' coordinates, as columns, in those of the model."""
        return np.eye(self.width) if self.absorbed is None else self.absorbed.axes(self.model)

    def residuals(self) -> Callable[[Block], Residuals]:
        """A function that holds no rows, and so can go to a cluster."""
        return functools.partial(_residuals, self.model, self.absorbed)

    def reduce(
        self, summarise: Callable[[Residuals], Output], merge: Callable[[Output, Output], Output]
    ) -> Output:
        """Summarise the residuals wherever the rows are: in memory, in files or on a cluster."""
        residuals, moments = self.residuals(), self.model.moments
        return self.dataset.reduce(lambda b: summarise(residuals(b)), merge, moments, self.width)

    def map(self, purpose: str, function: Callable[[Residuals], Output]) -> Iterator[Output]:
        """A result for each batch, in order. This brings every row here, so a cluster refuses."""
        if not self.dataset.table.is_local:
            raise SlopewiseError(
                f"Every row would have to leave the cluster for {purpose}. "
                "Use check() or unusual(), or fit a sample on this machine."
            )
        residuals = self.residuals()

        def in_pieces(block: Block) -> list[Output]:
            return [function(residuals(piece)) for piece in block.pieces(len(self.model.estimates))]

        return itertools.chain.from_iterable(self.dataset.map(in_pieces, self.model.moments))

    def gather(self, purpose: str, function: Callable[[Residuals], Floats]) -> Floats:
        """``function`` of all rows together, joined along its last axis."""
        return np.concatenate(list(self.map(purpose, function)), axis=-1)

    def require_positions(self, purpose: str) -> None:
        """Refuse a result that would be paired with other rows by position, if these have none."""
        if self.dataset.table.is_local:  # A cluster has its own refusal, in ``map``.
            self.dataset.table.require_order(purpose)


def five_numbers(fitted: FittedRows) -> list[float]:
    """The least, the quartiles and the greatest of the (weighted) residuals."""
    residuals, n = fitted.gather("the residuals", lambda rows: rows.weighted), fitted.model.n
    places = np.linspace(0, n - 1, 5)
    numbers: list[float] = np.interp(places, np.arange(n), np.sort(residuals)).tolist()
    return numbers


def _residuals(model: Model, absorbed: Absorbed | None, block: Block) -> Residuals:
    if model.intercepts is not None:
        keys, means, _ = model.intercepts
        codes = level_codes(block.labels(keys.name), keys)
        images = means.images(model.solution, codes, block.matrix)[0]
        rows = Residuals(block, images, codes, len(keys), levels_are_terms=False)
    elif absorbed is None:
        first = int(not model.spec.intercept)
        rows = Residuals(block, project(model.solution, block.matrix, first=first)[0])
    else:
        levels, images = absorbed.images(block.matrix)
        rows = Residuals(block, images, levels, absorbed.widest.levels)
    if model.sse == 0:
        rows.images[:, -1] = 0.0
    return rows
