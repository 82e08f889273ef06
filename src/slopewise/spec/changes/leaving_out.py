"""A dataset without some of its rows, with all that its Spec had learned from them learned anew."""

import functools
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import polars as pl

from slopewise.errors import OptionError, SlopewiseError
from slopewise.sources.batch import Batch, Reducer, Summary
from slopewise.sources.source import Table
from slopewise.spec.dataset import Dataset, gaps_of
from slopewise.spec.formulas.expressions import STATEFUL, Expression, Operation
from slopewise.spec.learning import coverage, require_comparable, with_centres
from slopewise.spec.spec import Category, Powers, Term


def without_rows(dataset: Dataset, rows: Any) -> Dataset:
    """``rows`` is a position among the source's rows, or several. None of them need be usable."""
    given = _positions(rows)
    used, total = dataset.table.reduce(Reducer(functools.partial(_used, dataset, given), _added))
    if (row := next((row for row in given if not 0 <= row < total), None)) is not None:
        raise SlopewiseError(f"There is no row {row}. The rows are 0 to {total - 1:,}.")
    dataset = replace(dataset, left_out=tuple(sorted({*dataset.left_out, *used})))
    spec, table = dataset.spec, _Masked(dataset.table, dataset.left_out)
    if not spec.ranges:
        return dataset
    seen = coverage(table, spec.numbers, spec.categories, spec.weights, spec.keys)
    ranges, levels = seen.ranges, seen.levels
    known: dict[Expression, Expression] = {}

    def learned(factor: Any) -> Any:
        is_number = not isinstance(factor, Category)
        return with_centres(table, _unlearned(factor), known) if is_number else factor

    terms = (_of_levels(term, spec.levels, levels) for term in spec.terms)
    relearned = replace(
        spec,
        outcome=learned(spec.outcome),
        terms=tuple(t._replace(factors=tuple(map(learned, t.factors))) for t in terms),
        levels=levels,
        ranges=ranges,
        means=seen.means,
    )
    require_comparable(levels)
    if spec.powers is not None:
        least, greatest = ranges[spec.variables[0]]
        scale = 2.0 ** -math.frexp(greatest - least)[1]
        relearned = replace(relearned, powers=Powers(least / 2 + greatest / 2, scale))
    return replace(dataset, spec=relearned)


def _positions(rows: Any) -> list[int]:
    given = list(rows) if isinstance(rows, Iterable) and not isinstance(rows, str) else [rows]
    for row in given:
        if not isinstance(row, Integral) or isinstance(row, bool):
            raise OptionError(f"A row to leave out is given by its number, from 0, not as {row!r}.")
    return list(map(int, given))


def _used(dataset: Dataset, rows: list[int], batch: Batch) -> tuple[list[int], int]:
    """Those of the rows that are not dropped anyway, and the size of the batch."""
    here, weights = batch.among(rows), dataset.spec.weights
    is_dropped = np.zeros(len(here), bool)
    for gaps in gaps_of(dataset.spec, batch, here).values():
        is_dropped |= gaps
    if isinstance(weights, str):
        is_dropped |= batch.numbers[weights].take(here).floats() == 0
    return (here[~is_dropped] + batch.first_row).tolist(), batch.size


def _added(left: tuple[list[int], int], right: tuple[list[int], int]) -> tuple[list[int], int]:
    return left[0] + right[0], left[1] + right[1]


def _unlearned(expression: Expression) -> Expression:
    if not isinstance(expression, Operation):
        return expression
    name, arguments = expression
    return Operation(name, tuple(map(_unlearned, arguments[:1] if name in STATEFUL else arguments)))


def _of_levels(term: Term, old: Mapping[str, pl.Series], new: Mapping[str, pl.Series]) -> Term:
    """The term for the levels that are left. If the reference is gone, the next takes its place."""
    kept, factors = {}, []
    for factor in term.factors:
        if isinstance(factor, Category):
            before, after = old[factor.column].to_list(), new[factor.column].to_list()
            coded = [i for i in factor.coded if before[i] in after]
            if len(factor.coded) < len(before) and len(coded) == len(after):
                coded = coded[1:]
            kept[factor.column] = coded
            factor = factor._replace(coded=tuple(after.index(before[i]) for i in coded))
        factors.append(factor)
    is_kept = (all(level in kept[name] for name, level in cell.items()) for cell in term.cells())
    return Term(term.label, tuple(factors), tuple(itertools.compress(term.columns, is_kept)))


class _Masked(Table):
    """A table in which every number of some rows is missing."""

    def __init__(self, table: Table, rows: tuple[int, ...]) -> None:
        self.numbers, self.labels, self.clocks = table.numbers, table.labels, table.clocks
        self._table, self._rows = table, rows

    def batches(self) -> Iterator[Batch]:
        return (batch.masked(self._rows) for batch in self._table.batches())

    def reduce(self, reducer: Reducer[Summary]) -> Summary:
        rows = self._rows
        masked = Reducer(lambda batch: reducer.summarise(batch.masked(rows)), reducer.merge)
        return self._table.reduce(masked)
