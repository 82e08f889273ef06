"""Pearson's r in each group of rows, from the Moments of their lines."""

import numpy as np
import polars as pl

from slopewise.correlation.coefficients.pearson import Correlations
from slopewise.inference.multiplicity import adjusted
from slopewise.regression.estimates.group_table import keyed_table
from slopewise.regression.model.group_lines import CONSTANT_Y, OK, solve_groups, statuses
from slopewise.spec.dataset import Dataset
from slopewise.typing import Adjustment, Alternative


def correlation_table(
    dataset: Dataset, level: float, alternative: Alternative, adjust: Adjustment
) -> pl.DataFrame:
    groups, solution = solve_groups(dataset)
    moments = groups.moments
    status = statuses(moments, solution)
    status[(status == OK) & (solution.ssto == 0)] = CONSTANT_Y
    with np.errstate(all="ignore"):
        found = Correlations.of(moments, solution)
        found = found._replace(r=np.where(status == OK, found.r, np.nan))
        columns = found.columns(level, alternative)
    return keyed_table(
        groups, {**columns, "p_adjusted": adjusted(columns["p_value"], adjust)}, status
    )
