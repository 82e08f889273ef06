"""The correlation of what is left of two variables once others are regressed out of both."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from slopewise.advice import Option
from slopewise.correlation.coefficients import fisher
from slopewise.correlation.coefficients.association import FEWEST_PAIRS, Association
from slopewise.correlation.coefficients.ordered import InOrder
from slopewise.correlation.coefficients.pair import Pair, pair_dataset
from slopewise.correlation.coefficients.pearson import Correlations, Pearson, t_test
from slopewise.correlation.coefficients.spearman import average_ranks, bonett_wright
from slopewise.correlation.coefficients.whole_columns import rankings
from slopewise.errors import OptionError, SlopewiseError, listed
from slopewise.inference.records import Test, ratio
from slopewise.numerics.arrays import Floats
from slopewise.numerics.exact.accumulate import moments_of
from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.exact.solve import Solution, solve, solve_independent
from slopewise.regression.model.least_squares import refine, require_magnitudes
from slopewise.sources.arguments import named_columns, one_name
from slopewise.sources.cells.series import as_series
from slopewise.sources.frames.memory import MemorySource
from slopewise.sources.source import Source
from slopewise.spec.dataset import Dataset
from slopewise.spec.modelling import specify_model
from slopewise.typing import Alternative, Method, TestMethod

_VALUES_AT_ONCE = 2**20


@dataclass(eq=False)
class PartialPearson(Association):
    """Its distribution is that of Pearson's r from k fewer pairs (Fisher, 1924)."""

    method: ClassVar[Method] = "pearson"

    k: int
    """How many independent columns are held fixed."""

    def z_std_error(self) -> tuple[float, str]:
        return float(fisher.z_std_error(self.n - self.k)), "Fisher's z"

    def test_of_zero(self, alternative: Alternative, method: TestMethod | None) -> Test:
        if method == "exact":
            raise SlopewiseError("A partial correlation has only its t test. Leave method out.")
        fewer = Pearson(self.n - self.k, self.estimate, self.unexplained, math.nan)
        return t_test(
            fewer, alternative, "t test" if self.method == "pearson" else "t approximation"
        )


@dataclass(eq=False)
class PartialSpearman(PartialPearson):
    """The same of the ranks."""

    method = "spearman"

    def z_std_error(self) -> tuple[float, str]:
        error = float(bonett_wright(self.estimate, self.n - self.k))
        return error, "Fisher's z, with Bonett and Wright's variance"


class _UndefinedError(SlopewiseError):
    """A refusal of one pair, which in a matrix is a row of nulls."""

    n = 0


def partial_pair(data: Any, x: Any, y: Any, given: Any, method: Method) -> Pair:
    source, names = named_columns(data, x=x, y=y, given=given)
    pair = [one_name(role, names[role]) for role in "xy"]
    return _measured(_dataset(source, pair, names["given"], method), method)


def partial_matrix(
    source: Source,
    names: Sequence[str],
    given: Sequence[str],
    method: Method,
    level: float,
    alternative: Alternative,
) -> dict[str, NDArray[Any]]:
    """The columns of the table of every pair, each on the rows that it and ``given`` have."""
    dataset = _dataset(source, names, given, method)
    moments, gaps = dataset.first_pass()
    if gaps.keys() & {*names}:
        held = _in_memory(dataset) if dataset.table.is_local else source
        pairs = itertools.combinations(names, 2)
        n, k, r, unexplained = np.array([_figures(held, pair, given, method) for pair in pairs]).T
        found = Correlations(n - k, r, unexplained)
    else:
        require_magnitudes(moments, [*dataset.spec.columns, dataset.spec.response])
        found = _of_every_pair(moments if method == "pearson" else _of_ranks(dataset), len(names))
        n = np.full(len(found.r), moments.n.item())
    widening = np.sqrt(1 + found.r**2 / 2) if method == "spearman" else 1.0
    return found.columns(level, alternative, widening) | {"n": n.astype(np.int64)}


def _dataset(source: Source, names: Sequence[str], given: Sequence[str], method: Method) -> Dataset:
    """The last of the names on the given columns, and then on the others."""
    if method == "kendall":
        raise OptionError(
            "Kendall's partial tau has no known test. Use ", Option("method", "spearman"), "."
        )
    if not given:
        raise OptionError(Option("given"), " must name the columns to hold fixed.")
    source = source if method == "pearson" else InOrder(source)
    dataset = specify_model(source, None, y=names[-1], x=[*given, *names[:-1]])
    spec = dataset.spec
    held, own = spec.terms[: len(given)], spec.terms[len(given) :]
    for term in own:
        if term.categories:
            pair_dataset(source, term.label, spec.response)  # which refuses, and names the cell
    if both := {spec.response, *(term.label for term in own)} & {term.label for term in held}:
        raise SlopewiseError(f"{listed(sorted(both))} cannot be both correlated and held fixed.")
    return dataset


def _measured(dataset: Dataset, method: Method) -> Pair:
    spec = dataset.spec
    moments = dataset.moments() if method == "pearson" else _of_ranks(dataset)
    n, given = int(moments.n.item()), tuple(term.label for term in spec.terms[:-1])
    if n >= FEWEST_PAIRS:
        require_magnitudes(moments, [*spec.columns, spec.response])
        solution, kept = solve_independent(moments)
        k = sum(column < moments.columns - 1 for column in kept)
    if n < FEWEST_PAIRS or n - k < FEWEST_PAIRS:
        refusal = _UndefinedError(
            f"n = {n} complete rows leave no degrees of freedom once {listed(given)} is held fixed."
        )
    else:
        if method == "pearson" and len(kept) == moments.columns:
            refine(dataset, moments, solution)
        _, r, unexplained = (each.item() for each in _of_last_two(moments, solution, k))
        if (has_x := len(kept) == k + 2) and not math.isnan(r):
            kind = PartialPearson if method == "pearson" else PartialSpearman
            association = kind(n, r, unexplained, math.nan, k)
            return Pair(association, dataset, int(moments.n_dropped.item()), given=given)
        refusal = _UndefinedError(
            f"{spec.response if has_x else spec.columns[-1]!r} does not vary once {listed(given)} "
            "is held fixed, so there is no partial correlation. Hold fewer columns fixed."
        )
    refusal.n = n
    raise refusal


def _of_last_two(moments: Moments, solution: Solution, k: int) -> Correlations:
    """The share that the last predictor explains of what the others leave."""
    effect = ratio(solution.coefficients[:, 0, -1], solution.transform[:, 0, -2, -2])
    left = np.hypot(effect, np.sqrt(solution.sse))
    left[~(left > np.maximum(solution.rounding, solution.noise_floor))] = np.nan
    return Correlations(moments.n - k, effect / left + 0.0, solution.sse / left**2)


def _of_every_pair(moments: Moments, count: int) -> Correlations:
    """The columns to hold fixed come first, and those to correlate are the last ``count``."""
    first = moments.columns - count + 1
    held = solve_independent(moments.select(range(1, first + 1)))[1][:-1]
    pairs = np.column_stack(np.triu_indices(count, 1)) + first
    columns = np.hstack([np.tile(np.array(held, np.int64), (len(pairs), 1)), pairs])
    parts = []
    for some in np.array_split(columns, columns.size * columns.shape[1] // _VALUES_AT_ONCE + 1):
        each = moments.selections(some)
        parts.append(_of_last_two(each, solve(each), len(held)))
    return Correlations._make(map(np.concatenate, zip(*parts, strict=True)))


def _of_ranks(dataset: Dataset) -> Moments:
    """The Moments with each column of numbers ranked among the complete rows."""
    dataset.table.require_local("A rank correlation")
    spec, block = dataset.spec, dataset.gathered()
    names = [*spec.columns, spec.response]
    matrix: Floats = block.matrix.dense(len(names)).high
    numbers = [j for j, name in enumerate(names) if name in spec.numbers]
    if block.size:
        values = [block.of_rows(block.batch.numbers[names[j]].values) for j in numbers]
        matrix[numbers] = average_ranks(rankings(values))
    moments = moments_of(matrix)
    assert moments is not None
    moments.count_dropped(block.batch.size - block.size)
    return moments


def _figures(
    source: Source, pair: Sequence[str], given: Sequence[str], method: Method
) -> tuple[float, float, float, float]:
    try:
        found = _measured(_dataset(source, pair, given, method), method).association
    except _UndefinedError as refusal:
        return refusal.n, 0, math.nan, math.nan
    assert isinstance(found, PartialPearson)
    return found.n, found.k, found.estimate, found.unexplained


def _in_memory(dataset: Dataset) -> Source:
    """So that a file is read once, and not once for each pair."""
    rows = dataset.table.whole()
    numbers = {name: as_series(name, column) for name, column in rows.numbers.items()}
    return MemorySource({**numbers, **rows.labels}, "the data")
