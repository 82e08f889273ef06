"""Bland and Altman's limits of agreement (1986), with their intervals (1999)."""

from typing import NamedTuple

import numpy as np
import polars as pl

from slopewise.advice import Option
from slopewise.errors import SlopewiseError, require_choice
from slopewise.inference.distributions import alpha_of, t_multiplier
from slopewise.inference.result_table import result_table
from slopewise.lab.lines.passing_bablok import as_typed
from slopewise.numerics.arrays import Floats
from slopewise.regression.model.residuals import FittedRows
from slopewise.spec.specify import specify
from slopewise.typing import DifferenceScale

MULTIPLE = 1.96


class Differences(NamedTuple):
    """y − x in each row, as it is or as a percentage of their mean."""

    scale: DifferenceScale
    means: Floats
    values: Floats

    @staticmethod
    def of(rows: Floats, scale: DifferenceScale) -> "Differences":
        require_choice("scale", scale, DifferenceScale)
        whole, unit = as_typed(rows)  # so that equal differences are equal, with no spread
        means, values = rows.mean(axis=0), (whole[1] - whole[0]) / unit
        if scale == "difference":
            return Differences(scale, means, values)
        if (means <= 0).any():
            raise SlopewiseError(
                f"A pair has the mean {means.min():g}, so its difference is no percentage. Use ",
                Option("scale", "difference"),
                ".",
            )
        return Differences(scale, means, 100 * values / means)

    def table(self, level: float) -> pl.DataFrame:
        n, bias, sd = len(self.values), self.values.mean(), self.values.std(ddof=1)
        multiples = np.array([0, -MULTIPLE, MULTIPLE])
        estimates, errors = bias + multiples * sd, sd * np.sqrt(1 / n + multiples**2 / (2 * n - 2))
        margins = t_multiplier(alpha_of(level), n - 1.0) * errors
        return result_table(
            {
                "quantity": ("bias", "lower limit", "upper limit"),
                "estimate": estimates,
                "conf_low": estimates - margins,
                "conf_high": estimates + margins,
            }
        )

    def line(self) -> FittedRows:
        """Of the differences on the means. The limits suppose that it is level, in an even band."""
        return FittedRows.of(specify(None, y=self.values, x=self.means))
