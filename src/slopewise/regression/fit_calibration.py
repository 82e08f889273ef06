"""Reading a fit backwards, from y to x."""

from typing import Any

import polars as pl

from slopewise.regression.estimates import inverse as calibration
from slopewise.regression.estimates.inverse import InverseMethod
from slopewise.regression.fit_base import FitBase


class Calibration(FitBase):
    __slots__ = ()

    def inverse_predict(
        self,
        y: Any,
        *,
        level: float = 0.95,
        m: Any = 1,
        weights: Any = None,
        method: InverseMethod = "inversion",
    ) -> pl.DataFrame:
        """Estimate the x behind each measured y, as (y − b₀)/b₁. It assumes what ``predict`` does.

        Parameters
        ----------
        y
            A value, a sequence, or a frame or file with the response's column. It is in the
            data's own units, even if the response is transformed.
        m
            How many readings each y is the mean of, on the model's scale: one number, or one each.
            With ``math.inf``, the result is the x at which the line itself reaches y.
        weights
            The weight of one reading, which a weighted fit needs unless it has a rule.
        method
            ``"inversion"`` (Fieller's) gives every x whose prediction interval holds y.
            ``"wald"`` gives estimate ± t·std_error, which is good only if the slope is precise.

        Returns
        -------
        A row for each y. ``interval_kind`` is ``"bounded"``, or else the slope is too uncertain
        for that: ``"whole line"``, or ``"two rays"`` for x ≥ conf_low or x ≤ conf_high.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> found = fit.inverse_predict(50).select("estimate", "conf_low", "conf_high")
        >>> [round(value, 1) for value in found.row(0)]
        [17.2, 9.1, 25.4]
        """
        return calibration.inverse_predict(
            self._model, y, level=level, m=m, weights=weights, method=method
        )
