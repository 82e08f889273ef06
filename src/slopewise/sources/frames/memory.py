"""Sources that are already in memory."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.sources.batch import Batch
from slopewise.sources.frames.containers import is_instance
from slopewise.sources.frames.convert import kind_of, to_column, to_labels
from slopewise.sources.memory_tables import MemoryTable
from slopewise.sources.names import find_columns
from slopewise.sources.source import SAMPLE_CELLS, Kind, Source, Table


class MemorySource(Source):
    """A mapping of names to values, a record array, or a pandas, Polars or Arrow frame."""

    def __init__(self, columns: Any, description: str) -> None:
        self._columns, self.description = columns, description

    def column_names(self) -> list[str]:
        columns = self._columns
        if isinstance(columns, np.ndarray):
            return list(columns.dtype.names or ())
        if isinstance(columns, Mapping):
            return list(map(str, columns))
        if is_instance(columns, "pyarrow", "Table", "RecordBatch"):
            return list(columns.column_names)
        names = columns.columns
        return list(map(str, names if isinstance(names, list) else names.tolist()))

    def columns(self) -> dict[str, Any]:
        """Every column's values, unchecked."""
        return dict(zip(*self.find(self.column_names()), strict=True))

    def sampled_kinds(self, names: Sequence[str]) -> list[Kind]:
        return list(map(_kind, *self.find(list(names))))

    def select(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> Table:
        names, values = self.find([*numbers, *labels])
        count = len(numbers)
        return MemoryTable(names[:count], names[count:], _checked(names, values, count))

    def with_marks(self, cells: Sequence[str]) -> Source:
        from slopewise.sources.frames.chosen import ChosenRows
        from slopewise.sources.options import ReadingOptions

        return ChosenRows(self, ReadingOptions().with_marks(cells))

    def index_of(self, row: int) -> object:
        if not is_instance(self._columns, "pandas", "DataFrame") or row >= len(self._columns):
            return None
        label = self._columns.index[row]
        return None if str(label) == str(row) else label

    def require_aligned(self, name: str, values: Any) -> None:
        columns = self._columns
        own = columns.items() if isinstance(columns, Mapping) else [("data", columns)]
        indexed = [pair for pair in own if is_instance(pair[1], "pandas", "Series", "DataFrame")]
        require_same_index([*indexed[:1], (name, values)])

    def find(self, wanted: list[str]) -> tuple[list[str], list[Any]]:
        """The names as they are spelled here, and their values."""
        columns = self._columns
        # Names are mostly spelled exactly, and looking them up costs as much as a small fit.
        try:
            if type(columns) is dict:
                return wanted, [columns[name] for name in wanted]
            if isinstance(columns, pl.DataFrame):
                return wanted, [columns.get_column(name) for name in wanted]
            if is_instance(columns, "pandas", "DataFrame"):
                values = [columns[name] for name in wanted]
                if all(column.ndim == 1 for column in values):
                    return wanted, values
        except (KeyError, pl.exceptions.ColumnNotFoundError):
            pass
        names = self.column_names()
        positions = find_columns(wanted, names, self.description)
        return [names[i] for i in positions], [self._values(i, names[i]) for i in positions]

    def _values(self, position: int, name: str) -> Any:
        columns = self._columns
        if isinstance(columns, pl.DataFrame | np.ndarray):
            return columns[name]
        if isinstance(columns, Mapping):
            return columns[list(columns)[position]]
        if is_instance(columns, "pandas", "DataFrame"):
            return columns[columns.columns[position]]
        return columns.column(position)


def _kind(name: str, values: Any) -> Kind:
    dtype = getattr(values, "dtype", None)
    if isinstance(dtype, np.dtype) and dtype.kind in "fiub":
        return "number"
    if is_instance(dtype, "pandas", "CategoricalDtype"):
        return "ordered" if getattr(dtype, "ordered", False) else "text"
    rows = getattr(values, "iloc", values)
    can_slice = hasattr(rows, "__getitem__") and not isinstance(rows, Mapping)
    return kind_of(rows[:SAMPLE_CELLS] if can_slice else values, name)


def _checked(names: list[str], values: list[Any], count: int) -> Batch:
    """The first ``count`` columns as numbers and the rest as labels, if they line up."""
    numbers, labels, sizes = {}, {}, []
    for position, name in enumerate(names):
        if position < count:
            numbers[name] = to_column(values[position], name)
            sizes.append(len(numbers[name].values))
        else:
            labels[name] = to_labels(values[position], name)
            sizes.append(len(labels[name]))
    require_paired(names, values, sizes)
    return Batch(numbers, labels, sizes[0] if sizes else 0)


def require_paired(names: list[str], values: list[Any], sizes: list[int]) -> None:
    if sizes and sizes.count(sizes[0]) < len(sizes):
        other = next(i for i, size in enumerate(sizes) if size != sizes[0])
        raise SlopewiseError(
            f"{names[0]!r} has {sizes[0]:,} values and {names[other]!r} has {sizes[other]:,}. "
            "Give one value of each for every row."
        )
    for column in values:
        if type(column) is not np.ndarray and type(column) is not pl.Series:
            require_same_index(zip(names, values, strict=True))
            break


def require_same_index(named: Iterable[tuple[str, Any]]) -> None:
    """Refuse pandas objects whose rows would be paired differently by label and by position."""
    indexes = [(n, v.index) for n, v in named if is_instance(v, "pandas", "Series", "DataFrame")]
    for name, index in indexes[1:]:
        if not index.equals(indexes[0][1]):
            raise SlopewiseError(
                f"The indexes of {indexes[0][0]!r} and {name!r} differ, so it is not clear which "
                "values belong together. Pair them by label with pd.concat(..., axis=1), or by "
                "position with .to_numpy()."
            )
