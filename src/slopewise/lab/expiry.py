"""The shelf life that a stability study supports."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from slopewise.advice import Option
from slopewise.errors import (
    OptionError,
    SlopewiseError,
    listed,
    require_finite,
    require_probability,
)
from slopewise.inference.result_table import result_table
from slopewise.lab.display.shelf_life_summary import StudyNames, shelf_life_document
from slopewise.lab.job import JobResult
from slopewise.lab.rows import JobColumns, line_of
from slopewise.lab.stability import Pooling, Stability
from slopewise.numerics.arrays import Booleans
from slopewise.show.call import recorded
from slopewise.show.document import Document
from slopewise.show.result import ResultTable, described
from slopewise.spec.groups.by_key import sorted_keys
from slopewise.typing import IntoColumn, IntoColumns, IntoSource

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_BATCHES = 200
_OF_BATCHES = r"(batch|lot)( no| number| id)?"
_OF_STUDIES = r"(storage )?conditions?|storage|attribute|strength|pack(age|aging)?|product"


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class ShelfLife(JobResult):
    """The time up to which every batch's confidence bound stays within the specification.

    Attributes
    ----------
    n, n_dropped
        The numbers of results used, and left out for a missing value.

    Examples
    --------
    >>> import slopewise as sw
    >>> months, potency = [0, 3, 6, 9, 12], [100.2, 99.9, 99.7, 99.2, 99.0]
    >>> life = sw.shelf_life(x=months, y=potency, lower=95)
    >>> round(life.estimate, 1), life.allowed
    (43.3, 24.0)
    """

    _kind = "Stability study"
    n: int
    n_dropped: int
    _study: Stability
    _keys: pl.DataFrame
    _names: StudyNames
    _pool_alpha: float

    @property
    def estimate(self) -> float:
        """In the units of x. It is 0 if a bound starts outside, and infinite if none leaves."""
        return min(self._study.crossings())[0]

    @property
    def allowed(self) -> float:
        """The estimate, cut to the furthest that ICH Q1E lets a study be extrapolated.

        That is twice the period studied, and at most a year beyond it. x is taken to be in months
        unless its name has another unit.
        """
        return min(self.estimate, self._study.furthest(self._names.year))

    @property
    def model(self) -> Pooling:
        """``"one line"``, ``"parallel lines"`` or ``"separate lines"``."""
        return self._study.pooling

    @property
    def limiting_batch(self) -> Any:
        """The label of the batch that sets the estimate, or None if the batches are one line."""
        if self.model == "one line" or math.isinf(self.estimate):
            return None
        key = self._keys.row(int(np.argmin([time for time, _ in self._study.crossings()])))
        return key if key[1:] else key[0]

    @property
    def extrapolation(self) -> float:
        """How far the estimate lies beyond the last result that bears on its slope, or 0."""
        return max(self.estimate - self._study.last_time, 0.0)

    @recorded
    def batches(self) -> ResultTable:
        """Each batch's line in the model, its own ``estimate``, and the ``limit`` that it meets.

        Returns
        -------
        ResultTable
            Any keys, and then ``n last_time intercept slope estimate limit``.
        """
        study = self._study
        times, sides = zip(*study.crossings(), strict=True)
        columns: dict[str, Any] = {
            "n": np.bincount(study.rows["batch"]),
            "last_time": study.last_times,
            "intercept": [line.intercept for line in study.lines],
            "slope": [line.slope for line in study.lines],
            "estimate": times,
            "limit": pl.Series(sides).set(pl.Series(times).is_infinite(), None),
        }
        return described(result_table(columns, self._keys.get_columns()))

    @recorded
    def tests(self) -> ResultTable:
        """The F tests of equal slopes and of equal intercepts, by which batches are pooled.

        Returns
        -------
        ResultTable
            ``hypothesis df_numerator df statistic p_value``. It is empty for one batch.
        """
        tests, fields = self._study.tests, ("df_numerator", "df", "statistic", "p_value")
        columns = {
            name: np.array([getattr(test, name) for test in tests.values()]) for name in fields
        }
        return described(
            result_table({"hypothesis": pl.Series([*tests], dtype=pl.String), **columns})
        )

    def summary(self) -> Document:
        """What printing it shows.

        Returns
        -------
        Document
            Text that prints, and that ``markdown()``, ``html()`` and ``report()`` give in other
            formats.
        """
        tables = self.tests(), self.batches()
        return Document(
            shelf_life_document(self._study, self._names, *tables, self._pool_alpha, self.n_dropped)
        )

    def to_dict(self) -> dict[str, Any]:
        """The figures of ``summary`` as plain data.

        Returns
        -------
        dict[str, Any]
            Numbers, text, lists and dicts, with nothing rounded. A table is a list of its rows.
        """
        figures = (
            "estimate",
            "allowed",
            "model",
            "limiting_batch",
            "extrapolation",
            "n",
            "n_dropped",
        )
        return {
            **{name: getattr(self, name) for name in figures},
            **self._study.limits,
            "level": self._study.level,
            "pool_alpha": self._pool_alpha,
            "tests": self.tests().to_dicts(),
            "batches": self.batches().to_dicts(),
        }

    def _rows_used(self) -> pl.DataFrame:
        rows, keys = self._study.rows, self._keys
        return result_table(
            rows.drop("batch").to_dict(), [key.gather(rows["batch"]) for key in keys]
        )

    def _draw(self, ax: Any) -> "Figure":
        from slopewise.lab.display.plots.shelf_life_plot import shelf_life_plot

        return shelf_life_plot(self._study, self._names, ax)


@recorded
def shelf_life(
    data: IntoSource | None = None,
    *,
    y: IntoColumn,
    x: IntoColumn,
    by: IntoColumns | None = None,
    lower: float | None = None,
    upper: float | None = None,
    level: float = 0.95,
    pool_alpha: float = 0.25,
) -> ShelfLife:
    """Estimate a shelf life from a stability study, as ICH Q1E describes.

    Parameters
    ----------
    data, y, x
        As for ``fit``. y is the attribute, and x the time since the start, as a number.
    by
        The batches. They share a slope, and then an intercept, unless a test at ``pool_alpha`` says
        that they differ. The error is pooled over them in any case.
    lower, upper
        The specification. One limit is met by a one-sided bound on the mean at ``level``, and two
        by a two-sided interval.
    level
        The confidence level of that bound.
    pool_alpha
        The significance level of the tests by which batches are pooled.

    Returns
    -------
    ShelfLife
        The estimate, and the lines of the batches. Print it for the summary.

    References
    ----------
    ICH Q1E (2003). *Evaluation of Stability Data*.

    Examples
    --------
    >>> import slopewise as sw
    >>> months, potency = [0, 3, 6, 9, 12, 18], [100.2, 99.4, 99.1, 98.2, 97.9, 96.5]
    >>> round(sw.shelf_life(x=months, y=potency, lower=95).estimate, 1)
    23.8
    """
    limits = _limits(lower, upper)
    require_probability("pool_alpha", pool_alpha)
    require_probability("level", level)
    if level <= 0.5:
        raise OptionError(f"level is {level!r}, and a bound needs one above 0.5.")
    sheet = JobColumns.of(data, {"x": x, "y": y}, {"by": by})
    times, values, labels = sheet.numbers("x"), sheet.numbers("y"), sheet.labels("by")
    sheet.refuse("x", times < 0, "Give the time since the start of storage.")
    is_used = np.all(
        [~np.isnan(times + values), *(c.is_not_null().to_numpy() for c in labels)], axis=0
    )
    _refuse_mixtures(sheet, is_used)
    keys, batches = pl.DataFrame(), np.zeros(is_used.sum(), np.int64)
    if labels:
        keys, batches = sorted_keys(pl.DataFrame(labels).filter(is_used))
    rows = pl.DataFrame({"time": times[is_used], "y": values[is_used], "batch": batches})
    names = StudyNames(
        sheet.name("x"), sheet.name("y"), [", ".join(map(str, k)) for k in keys.rows()]
    )
    _require_lines(rows, names)
    whole = line_of(sheet, is_used).model
    study = Stability.of(rows, limits, level, pool_alpha)
    return ShelfLife(sheet.source.paths, whole.n, whole.n_dropped, study, keys, names, pool_alpha)


def _limits(lower: float | None, upper: float | None) -> dict[str, float]:
    given = {side: v for side, v in {"lower": lower, "upper": upper}.items() if v is not None}
    if not given:
        raise OptionError(
            "Give the specification, as ", Option("lower"), ", ", Option("upper"), " or both."
        )
    for side, limit in given.items():
        require_finite(side, limit)
    if given.get("lower", -math.inf) >= given.get("upper", math.inf):
        raise OptionError(f"The lower limit, {lower:g}, must be below the upper, {upper:g}.")
    return {side: float(limit) for side, limit in given.items()}


def _refuse_mixtures(sheet: JobColumns, is_used: Booleans) -> None:
    """Look for a sign, in the names of the columns, that the rows are not one study."""
    if mixed := sheet._replace(names={**sheet.names, "by": []}).mixture(_OF_STUDIES, is_used):
        name, found = mixed
        raise SlopewiseError(
            f"The results are of more than one {name}: {listed(found, limit=6)}. Each has its own "
            "shelf life. Choose one as you read the data, as with ",
            Option("where", {name: found[0]}),
            ".",
        )
    sheet.require_one(_OF_BATCHES, is_used, "results", "They may be pooled only after a test, so")


def _require_lines(rows: pl.DataFrame, names: StudyNames) -> None:
    if len(names.batches) > MAX_BATCHES:
        raise SlopewiseError(
            f"There are {len(names.batches):,} batches, and the limit is {MAX_BATCHES}."
        )
    times = rows.group_by("batch").agg(pl.col("time").unique()).sort("batch")
    for batch, (first, *later) in times.rows():
        if not later:
            subject = f"The batch {names.batches[batch]!r}" if names.batches else "The study"
            raise SlopewiseError(
                f"{subject} has one time point, {names.x} = {first:g}, and so no slope. Add later "
                f"results{', or leave it out' if names.batches[1:] else ''}."
            )
    if len(times) > 1 and len(rows) == 2 * len(times):
        raise SlopewiseError(
            f"Each of the batches {listed(names.batches)} has only two results, which leaves no "
            "error to test them by. Add a third time point."
        )
