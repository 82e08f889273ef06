"""Standard errors for rows that come in clusters, within which errors may be correlated."""

import numpy as np

from slopewise.advice import Option
from slopewise.errors import OptionError, SlopewiseError
from slopewise.regression.model.covariance.refits import (
    TooManyProductsError,
    cell_sums,
    summed,
    without_each,
)
from slopewise.regression.model.model import Covariance
from slopewise.regression.model.residuals import FittedRows
from slopewise.typing import StdErrors


def clustered(fitted: FittedRows, kind: StdErrors) -> Covariance:
    """The cluster jackknife (MacKinnon, Nielsen and Webb, 2023), or Stata's sandwich, ``"hc1"``."""
    model, axes = fitted.model, fitted.axes
    if kind == "hac":
        raise OptionError(
            Option("std_errors", "hac"),
            " is for one series in time. Leave it out with ",
            Option("cluster"),
            ".",
        )
    try:
        cells = cell_sums(fitted, has_squares=kind != "hc1")
    except TooManyProductsError as size:
        raise SlopewiseError(
            f"The jackknife of {size} would take over 1 GB. Give ",
            Option("std_errors", "hc1"),
            " as well, or give a category of many levels as ",
            Option("absorb"),
            ".",
        ) from None
    keys, clusters = cells.numbered()
    if (count := len(keys)) < 2:
        raise SlopewiseError(
            f"{model.spec.cluster!r} names one cluster, and at least two are needed."
        )
    dfs, levels = np.full(len(axes), count - 1.0), model.intercepts
    if kind == "hc1":
        # As in fixest, absorbed levels that each lie within one cluster count as one intercept.
        is_nested = levels is not None and len(cells.levels) == len(levels.keys)
        df = model.n - len(axes) if is_nested else model.df_error
        scores = summed(cells.scores, clusters, count) @ axes.T
        factor = count / (count - 1) * (model.n - 1) / df
        return Covariance("hc1", factor * scores.T @ scores, None, dfs, count)
    moves, lacking, blind = without_each(cells, clusters, are_absorbed=levels is not None)
    moves = moves @ axes.T
    covariance = Covariance("hc3", (count - 1) / count * moves.T @ moves, None, dfs, count)
    if not lacking.size:
        return covariance
    return covariance._replace(
        blind=axes @ blind.sum(axis=0) @ axes.T, needed=str(keys[int(lacking[0])])
    )
