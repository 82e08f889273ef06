"""Ordered categories, which a rank correlation takes in their own order."""

import itertools
from collections.abc import Sequence

import polars as pl

from slopewise.sources.column import Column
from slopewise.sources.frames.convert import to_column
from slopewise.sources.memory_tables import MemoryTable
from slopewise.sources.source import Kind, Source, Table


class InOrder(Source):
    """A source in which each ordered category is a column of its levels' positions."""

    def __init__(self, source: Source) -> None:
        self._source, self.description, self.paths = source, source.description, source.paths
        self.is_portable = source.is_portable

    def column_names(self) -> list[str]:
        return self._source.column_names()

    def sampled_kinds(self, names: Sequence[str]) -> list[Kind]:
        return ["number" if kind == "ordered" else kind for kind in self._source.kinds(names)]

    def select(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> Table:
        is_ordered = [kind == "ordered" for kind in self._source.kinds(numbers)]
        if not any(is_ordered):
            return self._source.select(numbers, labels)
        ordered = list(itertools.compress(numbers, is_ordered))
        table = self._source.select([n for n in numbers if n not in ordered], [*ordered, *labels])
        if not table.is_local:
            return table
        rows, spellings = table.whole(), (iter(table.numbers), iter(table.labels))
        names = [next(spellings[flag]) for flag in is_ordered]
        columns = {
            name: _positions(rows.labels[name]) if flag else rows.numbers[name]
            for name, flag in zip(names, is_ordered, strict=True)
        }
        return MemoryTable(names, list(spellings[1]), rows._replace(numbers=columns))


def _positions(labels: pl.Series) -> Column:
    """Ordered numbers come as numbers where their own order is the declared one."""
    return to_column(labels.to_physical() if labels.dtype == pl.Enum else labels, labels.name)
