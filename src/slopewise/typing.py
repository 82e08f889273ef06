"""The types of the arguments. Each ``Literal`` also checks its option and lists its choices."""

import datetime as dt
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import IO, Literal, Protocol, SupportsFloat

Alternative = Literal["two-sided", "less", "greater"]
Family = Literal["bonferroni", "working-hotelling", "scheffe"]
Adjustment = Literal["holm", "bh", "bonferroni"]
PairAdjustment = Literal["tukey", "holm", "bh", "bonferroni"]
IntervalMethod = Literal["fisher", "jackknife"]
StdErrors = Literal["classical", "hc1", "hc3", "hac"]
CoefficientFamily = Literal["bonferroni"]
MeanFamily = Literal["bonferroni", "working-hotelling"]
PredictionFamily = Literal["bonferroni", "scheffe"]
InverseMethod = Literal["inversion", "wald"]
DetectionMethod = Literal["din", "iso", "band", "ich"]
ComparisonMethod = Literal["passing-bablok", "deming", "weighted-deming"]
DifferenceScale = Literal["difference", "percent"]
Role = Literal["standard", "blank", "control", "sample", "ignore"]
Method = Literal["pearson", "spearman", "kendall"]
TestMethod = Literal["exact", "asymptotic"]
Divisor = Literal["n-1", "n"]
Errors = Literal["normal", "heavy-tailed", "skewed", "unequal-variance", "autocorrelated"]
Example = Literal["trees", "cars", "anscombe", "penguins"]
PlotKind = Literal[
    "fit",
    "diagnostics",
    "residuals",
    "normal",
    "scale-location",
    "leverage",
    "order",
    "region",
    "box-cox",
    "added-variable",
    "effect",
]
Limits = Literal["confidence", "band", "prediction"]
ExportFormat = Literal["json", "csv", "parquet"]

PathLike = str | os.PathLike[str]
"""A path, as text or as a ``pathlib.Path``."""


class Frame(Protocol):
    """A table with named columns, of pandas, Polars, PyArrow, DuckDB, Dask or Spark."""

    @property
    def columns(self) -> object: ...


class ArrowStream(Protocol):
    """Anything else that gives its rows through Arrow's C interface."""

    def __arrow_c_stream__(self) -> object: ...


class Opened(Protocol):
    """What ``read`` or ``spread`` gives."""

    def column_names(self) -> list[str]: ...


class HasFigures(Protocol):
    """Any result but a table."""

    def to_dict(self) -> Mapping[str, object]: ...


Scalar = SupportsFloat | str | dt.date | dt.time | dt.timedelta
"""One number, label, date or time."""
Series = Iterable[Scalar | None]
"""A value for each row: a list, a range, or an array or a series of any library."""
Numbers = SupportsFloat | Iterable[SupportsFloat | None]
"""One number, or several."""
IntoSource = (
    PathLike
    | Sequence[PathLike]
    | IO[str]
    | IO[bytes]
    | Frame
    | ArrowStream
    | Mapping[str, object]  # of Series, but mypy takes a literal of mixed kinds to be of objects
    | Iterable[Mapping[str, object]]
    | Opened
)
"""A path, a pattern, a list of those or an open file; a frame, a dict of columns or a list of
records; or what ``read`` gives."""
IntoColumn = str | Series
"""A column's name if there is data, and otherwise its values."""
IntoColumns = IntoColumn | Iterable[Series] | Mapping[str, Series] | Frame
"""One column or several: their names if there is data, and otherwise their values, as a sequence,
a matrix, a dict or a frame."""
IntoPoints = Scalar | Series | IntoSource
"""New values of one predictor, alone or in a sequence; or of each predictor, in a dict, a frame or
a file."""
