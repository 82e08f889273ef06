"""What the lines fitted by other methods than least squares have in common."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from slopewise.inference.records import Estimate, Interval, Record
from slopewise.inference.result_table import result_table
from slopewise.numerics.arrays import Floats
from slopewise.regression.model.model import Model
from slopewise.regression.model.residuals import FittedRows
from slopewise.typing import Alternative


@dataclass(frozen=True, slots=True)
class RankEstimate(Record):
    """An estimate whose interval comes from ranks, and so has no standard error.

    Attributes
    ----------
    estimate
        The value.

    Examples
    --------
    >>> import slopewise as sw
    >>> line = sw.theil_sen(sw.example("cars"), x="speed", y="dist")
    >>> [round(end, 2) for end in line.slope.interval(level=0.9)]
    [3.0, 4.29]
    """

    estimate: float
    _interval: Callable[[float, Alternative], Interval] = field(repr=False, compare=False)

    def interval(self, *, level: float = 0.95, alternative: Alternative = "two-sided") -> Interval:
        """The interval from ranks.

        Parameters
        ----------
        level
            The confidence level.
        alternative
            ``"greater"`` gives a lower bound alone, and ``"less"`` an upper.

        Returns
        -------
        Interval
            The limits. If there are too few rows to reach ``level``, it has the level that they do.
        """
        return self._interval(level, alternative)


class OtherLine(NamedTuple):
    method: str
    rows: FittedRows
    """The rows with their least-squares fit, which knows their names, number and range."""

    intercept: Estimate | RankEstimate
    slope: Estimate | RankEstimate

    @property
    def least_squares(self) -> Model:
        return self.rows.model

    def coefficients(self, level: float) -> pl.DataFrame:
        names = self.least_squares.spec.coefficient_names
        return coefficients_of(names, self.intercept, self.slope, level)

    def ends(self) -> tuple[Floats, Floats, Floats]:
        """The least and the greatest x, and the heights there of this line and of least squares."""
        model = self.least_squares
        x = model.limits[:, 0]
        usual = model.estimates[0] + model.estimates[1] * x
        return x, self.intercept.estimate + self.slope.estimate * x, usual


def coefficients_of(
    names: Sequence[str],
    intercept: Estimate | RankEstimate,
    slope: Estimate | RankEstimate,
    level: float,
) -> pl.DataFrame:
    both = intercept, slope
    columns: dict[str, Any] = {"term": names, "estimate": [each.estimate for each in both]}
    if errors := [each.std_error for each in both if isinstance(each, Estimate)]:
        columns["std_error"] = np.array(errors)
    low, high = np.array([list(each.interval(level=level)) for each in both]).T
    return result_table(columns | {"conf_low": low, "conf_high": high})
