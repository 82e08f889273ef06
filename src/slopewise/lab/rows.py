"""The columns of a laboratory's job, which is small enough to hold in memory."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from slopewise.advice import Option
from slopewise.errors import SlopewiseError, listed
from slopewise.numerics.arrays import Booleans, Floats, first_true
from slopewise.regression.model.residuals import FittedRows
from slopewise.sources.arguments import named_columns, one_name
from slopewise.sources.batch import Batch
from slopewise.sources.labels import tidied, warn_of_case
from slopewise.sources.names import folded
from slopewise.sources.source import Source
from slopewise.spec.dataset import infinite_value
from slopewise.spec.specify import specify


class JobColumns(NamedTuple):
    """Whole columns, by the argument that named them."""

    source: Source
    names: dict[str, list[str]]
    """As the source spells them."""
    batch: Batch

    @staticmethod
    def of(
        data: Any, numbers: Mapping[str, Any], labels: Mapping[str, Any], marks: Sequence[str] = ()
    ) -> "JobColumns":
        """Arguments that are None are left out. Only ``by`` may name several columns.

        ``marks`` are cells that stand in place of a number, and that the job reads for itself.
        """
        given = {role: value for role, value in {**numbers, **labels}.items() if value is not None}
        source, names = named_columns(data, **given)
        for role in names.keys() - {"by"}:
            one_name(role, names[role])
        roles = [[r for r in given if r in kind for _ in names[r]] for kind in (numbers, labels)]
        table = (source.with_marks(marks) if marks else source).select(
            *([n for r in dict.fromkeys(each) for n in names[r]] for each in roles)
        )
        if not table.is_local:
            raise SlopewiseError("This needs every row on one machine. Collect the columns first.")
        spelled: dict[str, list[str]] = {}
        for role, name in zip([*roles[0], *roles[1]], table.numbers + table.labels, strict=True):
            spelled.setdefault(role, []).append(name)
        batch = table.whole()
        if marks and table.labels:  # A name may be spelled as a mark is.
            batch = batch._replace(labels=source.select([], table.labels).whole().labels)
        return JobColumns(source, spelled, batch)

    def name(self, role: str) -> str:
        return self.names[role][0]

    def numbers(self, role: str) -> Floats:
        """NaN where missing. Dates and infinities are refused."""
        column = self.batch.numbers[name := self.name(role)]
        if column.clock is not None:
            raise SlopewiseError(
                f"{name!r} holds {column.clock.kind}s. Give plain numbers, such as the months "
                "since the start."
            )
        if (row := first_true(np.isinf(values := column.floats()))) is not None:
            raise infinite_value(name, self.batch.place_of(row))
        return values

    def labels(self, role: str) -> list[pl.Series]:
        columns = [tidied(self.batch.labels[name]).alias(name) for name in self.names.get(role, ())]
        for column in columns if role == "by" else ():
            warn_of_case(column.unique())
        return columns

    def unnamed(self, pattern: str) -> Iterator[pl.Series]:
        """The columns that no argument names, if their headers match."""
        used = {name for names in self.names.values() for name in names}
        for name in self.source.column_names():
            words = " ".join(re.findall(r"[^\W_]+", folded(name)))
            if name not in used and re.fullmatch(pattern, words):
                (labels,) = self.source.select([], [name]).whole().labels.values()
                yield tidied(labels).alias(name)

    def mixture(self, pattern: str, rows: Booleans) -> tuple[str, list[Any]] | None:
        """The first such column that varies within a group of ``by``, and its labels."""
        for column in self.unnamed(pattern):
            among = pl.DataFrame([*self.labels("by"), column]).filter(rows).drop_nulls(column.name)
            groups = among.drop(column.name).n_unique() if among.width > 1 else 1
            if among.n_unique() > groups:
                return column.name, among[column.name].unique(maintain_order=True).to_list()
        return None

    def require_one(self, pattern: str, rows: Booleans, subject: str, remedy: str) -> None:
        """Refuse such a mixture, and advise adding its column to ``by``."""
        if mixed := self.mixture(pattern, rows):
            name, found = mixed
            raise SlopewiseError(
                f"The {subject} are of more than one {name}: {listed(found, limit=6)}. "
                f"{remedy} give ",
                Option("by", [*self.names["by"], name] if "by" in self.names else name),
                ".",
            )

    def refuse(self, role: str, is_wrong: Any, remedy: str) -> None:
        """Name the first of these rows, if there is any."""
        if (row := first_true(is_wrong)) is not None:
            value, place = self.numbers(role)[row], self.batch.place_of(row)
            raise SlopewiseError(f"{self.name(role)!r} is {value:g} in {place}. {remedy}")


def line_of(sheet: JobColumns, is_used: Booleans) -> FittedRows:
    """The least-squares line of y on x in these rows. It refuses too few, or a constant x."""
    x, y = sheet.name("x"), sheet.name("y")
    if x == y:
        raise SlopewiseError(f"{x!r} is both x and y. Give two different columns.")
    columns = {sheet.name(role): np.where(is_used, sheet.numbers(role), np.nan) for role in "xy"}
    return FittedRows.of(specify(columns, y=y, x=x))
