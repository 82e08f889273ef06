"""The second pass: each row's residual, and where it lies in the model's orthonormal basis."""

import functools
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from slopewise.errors import SlopewiseError
from slopewise.numerics.arrays import Floats, Integers
from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.exact.project import project
from slopewise.numerics.exact.solve import Solution
from slopewise.regression.model.model import Model
from slopewise.sources.batch import Batch, Reducer, Summary
from slopewise.sources.engines.progress import with_progress
from slopewise.sources.engines.threads import in_threads
from slopewise.spec.dataset import Block, Dataset

Result = TypeVar("Result")


class Residuals(NamedTuple):
    """The fitted rows of one batch."""

    batch: Batch
    block: Block
    images: Floats
    """Double-double ``[part, i, row]``: the coordinates, and then the residual."""

    @property
    def raw(self) -> Floats:
        """Y − Ŷ."""
        raw: Floats = self.images[0, -1]
        return raw

    @property
    def coordinates(self) -> Floats:
        """``[i, row]``: the model's p columns, made orthonormal under the weights."""
        return self.images[0, :-1]

    @property
    def size(self) -> int:
        return len(self.raw)

    @property
    def rows(self) -> Integers:
        """Positions among the source's data rows."""
        kept = self.block.kept
        return self.batch.first_row + (np.arange(self.size) if kept is None else kept)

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
        """Ones, if the fit has none."""
        return self.block.weights if self.block.weights.size else np.ones(self.size)

    @property
    def weighted(self) -> Floats:
        """√w·(Y − Ŷ), which has the same variance in every row."""
        return self.scaled(self.raw)

    def scaled(self, values: Floats) -> Floats:
        """√w·values."""
        return values * np.sqrt(self.block.weights) if self.block.weights.size else values

    def column(self, position: int) -> Floats:
        """One of the table's columns of numbers, in these rows."""
        values = self.batch.numbers[position].floats()
        return values if self.block.kept is None else values[self.block.kept]


def reduce_residuals(
    model: Model,
    purpose: str,
    summarise: Callable[[Residuals], Summary],
    merge: Callable[[Summary, Summary], Summary],
) -> Summary:
    """Summarise the residuals wherever the rows are: in memory, in files or on a cluster."""
    dataset = model.require_rows(purpose)

    def merge_both(
        left: tuple[Summary, Moments | None], right: tuple[Summary, Moments | None]
    ) -> tuple[Summary, Moments | None]:
        return merge(left[0], right[0]), _merged(left[1], right[1])

    summary, moments = dataset.table.reduce(
        Reducer(_visitor(model, dataset, summarise), merge_both)
    )
    _require_unchanged(model, moments)
    return summary


def map_residuals(
    model: Model, purpose: str, function: Callable[[Residuals], Result]
) -> Iterator[Result]:
    """A result for each batch, in order. This brings every row here, so a cluster refuses."""
    dataset = model.require_rows(purpose)
    if not dataset.table.is_local:
        raise SlopewiseError(
            f"Every row would have to leave the cluster for {purpose}. "
            "Use check() or unusual(), or fit a sample on this machine."
        )
    total = None
    batches = with_progress(dataset.table.batches(), model.n + model.n_dropped)
    for result, moments in in_threads(_visitor(model, dataset, function), batches):
        total = _merged(total, moments)
        yield result
    _require_unchanged(model, total)


def per_row(model: Model, purpose: str, function: Callable[[Residuals], Floats]) -> Floats:
    """``function`` of all rows together, joined along its last axis."""
    return np.concatenate(list(map_residuals(model, purpose, function)), axis=-1)


def five_numbers(model: Model) -> list[float]:
    """The least, the quartiles and the greatest of the (weighted) residuals."""
    residuals = per_row(model, "the residuals", lambda rows: rows.weighted)
    numbers: list[float] = np.interp(
        np.linspace(0, model.n - 1, 5), np.arange(model.n), np.sort(residuals)
    ).tolist()
    return numbers


def _visitor(
    model: Model, dataset: Dataset, function: Callable[[Residuals], Result]
) -> Callable[[Batch], tuple[Result, Moments | None]]:
    return functools.partial(_visit, dataset, model.solution, model.sse == 0, function)


def _visit(
    dataset: Dataset,
    solution: Solution,
    is_exact: bool,
    function: Callable[[Residuals], Result],
    batch: Batch,
) -> tuple[Result, Moments | None]:
    """Apply ``function``. Rows that are not a private copy also give their Moments again."""
    if dataset.table.is_small:
        block, moments = dataset.complete(dataset.unchecked(batch), batch), None
    else:
        block, moments = dataset.read(batch)
    images = project(solution, block.high, block.low)[0]
    if is_exact:
        images[:, -1] = 0.0
    return function(Residuals(batch, block, images[:, not dataset.design.intercept :])), moments


def _merged(left: Moments | None, right: Moments | None) -> Moments | None:
    return right if left is None or right is None else left.merge(right)


def _require_unchanged(model: Model, moments: Moments | None) -> None:
    if moments is None:
        return
    before = model.moments
    spread = np.sqrt(np.diagonal(before.sums[0, 0]))
    change = np.abs(moments.sums[0, 0] - before.sums[0, 0])[1:, 1:]
    if not (
        np.array_equal(moments.n, before.n)
        and np.array_equal(moments.limits, before.limits)
        and (change <= 2.0**-50 * np.outer(spread, spread)[1:, 1:]).all()
    ):
        raise SlopewiseError("The data has changed since the fit was made. Fit it again.")
