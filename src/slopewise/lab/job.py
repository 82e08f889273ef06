"""What the results of the laboratory's jobs share: each prints, plots and writes a report."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import polars as pl

from slopewise.regression.call import Call
from slopewise.show.atomic import replacing
from slopewise.show.elements import Elements
from slopewise.show.result import Result, ResultTable, described
from slopewise.typing import PathLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class JobResult(Result):
    _kind: ClassVar[str]
    _call: Call

    def plot(self, *, ax: Any = None, path: PathLike | None = None) -> "Figure":
        """Draw it on ``ax`` or on a new figure, and save it to any ``path`` (PNG, SVG or PDF)."""
        from slopewise.show.plots.canvas import drawn

        return drawn(lambda: self._draw(ax), ax, path, self._inputs)

    def report(self, path: PathLike, *, call: str | None = None, **options: Any) -> Path:
        """Write ``summary``, with its ``options``, and the plot as one HTML file. Give its path.

        The report ends with the Python that makes it again, or with ``call`` if that is given.
        """
        from slopewise.show.report.shell import document_page, require_html

        target = require_html(path)
        arguments = ", ".join([repr(target.name), *(f"{k}={v!r}" for k, v in options.items())])
        call = (
            call
            or f"import slopewise as sw\nresult = {self._call.code}\nresult.report({arguments})"
        )
        with replacing(path, inputs=self._inputs) as scratch:
            page = document_page(self._kind, self._sections(**options), self._call.source, call)
            scratch.write_text(page, "utf-8")
        return target

    @abstractmethod
    def _draw(self, ax: Any) -> "Figure": ...

    def _sections(self, **options: Any) -> Iterator[tuple[Elements, "Figure | None"]]:
        yield [*self.summary(**options).elements], self.plot()

    def _table(self, table: pl.DataFrame) -> ResultTable:
        return described(table, None, self._inputs)

    @property
    def _inputs(self) -> tuple[Path, ...]:
        return self._call.inputs
