"""``report(path)``, for everything that has a summary."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar

import polars as pl

from slopewise.advice import Spelling, worded
from slopewise.errors import OptionError, SlopewiseError
from slopewise.inference.result_table import unused_name
from slopewise.show.call import UNRECORDED, Call, recorded
from slopewise.show.elements import Heading, Paragraph
from slopewise.show.report.contents import MOST_ROWS, Contents, Illustration, Part
from slopewise.spec.dataset import Dataset
from slopewise.typing import PathLike

REPORT_ENDINGS = (".html", ".htm", ".docx", ".xlsx", ".md", ".tex")


class Reported:
    """A subclass has ``summary`` and a slot ``_call``. It may have ``plot`` and ``_paths``."""

    __slots__ = ()
    _kind: ClassVar[str] = "Report"

    def __init_subclass__(cls) -> None:
        """A summary names any rows left out. It can be reported too, so it keeps the call."""
        super().__init_subclass__()
        if (summary := vars(cls).get("summary")) and not hasattr(summary, "__wrapped__"):
            cls.summary = recorded(_noting(summary))  # type: ignore[attr-defined]

    def report(
        self, path: PathLike, *, call: str | None = None, spell: Spelling = str, **options: object
    ) -> Path:
        """Write the summary, and any plot, as one document.

        Parameters
        ----------
        path
            Its ending chooses the format: ``.html``, ``.docx``, ``.xlsx``, ``.md`` or ``.tex``.
        call
            The text to end with, in place of the Python that makes the report again.
        spell
            How to write each option that is advised. By default it is written as in Python.
        **options
            Those of ``summary``.

        Returns
        -------
        Path
            That path.
        """
        target, origin = report_path(path), self._origin
        call = call or origin.script(target.name, options)
        parts = spelled(_noted([*self._parts(**options)], origin), spell)
        title = parts.pop(0) if isinstance(parts[0], Heading) else Heading(self._kind)
        assert isinstance(title, Heading)
        return self._write(
            target, Contents(self._kind, title.text, parts, origin.source, call, self._tables)
        )

    def _write(self, target: Path, contents: Contents) -> Path:
        from slopewise.show.report.files import write_report

        if (
            self._origin.source == UNRECORDED.source
            and target.suffix.lower() == ".xlsx"
            and target.exists()
        ):
            raise SlopewiseError(
                f"{str(target)!r} exists, and may be the data of this result, which does not know "
                "its source. Write to another path."
            )
        write_report(target, contents, self._inputs)
        return target

    @property
    def _origin(self) -> Call:
        return getattr(self, "_call", None) or UNRECORDED

    @property
    def _inputs(self) -> tuple[Path, ...]:
        """The files that it came from, which no output may replace."""
        return (*getattr(self, "_paths", ()), *self._origin.inputs)

    def _parts(self: Any, **options: Any) -> Iterator[Part]:
        yield from self.summary(**options).elements
        if callable(getattr(type(self), "plot", None)):
            with contextlib.suppress(SlopewiseError):  # as without the rows
                yield Illustration(self.plot())

    def _tables(self) -> dict[str, pl.DataFrame | None]:
        return {}


def _noting(summary: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(summary)
    def noting(self: Reported, *given: Any, **named: Any) -> Any:
        document = summary(self, *given, **named)
        return type(document)(_noted([*document.elements], self._origin))

    return noting


def _noted(parts: list[Any], origin: Call) -> list[Any]:
    """With the sentence on any rows that were left out, once, below the title."""
    note = origin.left_out
    if not note or any(isinstance(part, Paragraph) and part.text == note for part in parts):
        return parts
    return [parts[0], Paragraph(note), *parts[1:]]


def report_path(path: PathLike) -> Path:
    if Path(path).suffix.lower() not in REPORT_ENDINGS:
        raise OptionError(
            f"{str(path)!r} must end in .html, .docx, .xlsx, .md or .tex. For a PDF, print the "
            "page from a browser."
        )
    return Path(path)


def spelled(parts: Any, spell: Spelling) -> list[Any]:
    return [Paragraph(worded(p.words, spell)) if isinstance(p, Paragraph) else p for p in parts]


def rows_sheet(dataset: Dataset | None, n: int) -> dict[str, pl.DataFrame | None]:
    """The rows that were used, as a workbook's sheet."""
    if dataset is None:
        return {}
    if n > MOST_ROWS or not dataset.table.is_local:
        return {"Rows": None}
    block = dataset.gathered()
    columns = block.as_read(dataset.spec)
    if dataset.spec.weights is not None:
        columns.append(pl.Series("(weight)", block.weights))
    line = unused_name("line", [column.name for column in columns])
    return {"Rows": pl.DataFrame({column.name or line: column for column in columns})}


def as_row(figures: Mapping[str, Any]) -> pl.DataFrame:
    """The single figures of a ``to_dict()``, which a summary may give only in its sentences."""
    return pl.DataFrame([{k: v for k, v in figures.items() if not isinstance(v, list | dict)}])
