"""What a fit says about new values of the predictors."""

from typing import Any

import polars as pl

from slopewise.inference.distributions import Alternative
from slopewise.regression.estimates import prediction
from slopewise.regression.estimates.prediction import MeanFamily, PredictionFamily
from slopewise.regression.fit_base import FitBase


class Predictions(FitBase):
    __slots__ = ()

    def mean_response(
        self,
        at: Any = None,
        *,
        level: float = 0.95,
        alternative: Alternative = "two-sided",
        simultaneous: MeanFamily | None = None,
        back_transform: bool = False,
    ) -> pl.DataFrame:
        """Confidence intervals for the mean of Y at each point.

        ``at`` is a value or a sequence where there is one predictor, and otherwise a dict or a
        frame. It is in the data's own units. ``simultaneous`` makes all the intervals hold
        together.

        With a transformed response, a column ``scale`` says which scale the results are on. With
        ``back_transform`` that is the original one, where they describe the median, not the mean.
        """
        return prediction.mean_response(
            self._model,
            prediction.points_at(self._model, at),
            level=level,
            alternative=alternative,
            simultaneous=simultaneous,
            back_transform=back_transform,
        )

    def predict(
        self,
        at: Any = None,
        *,
        level: float = 0.95,
        alternative: Alternative = "two-sided",
        simultaneous: PredictionFamily | None = None,
        m: float = 1,
        weights: Any = None,
        at_std_error: Any = None,
        back_transform: bool = False,
    ) -> pl.DataFrame:
        """Prediction intervals for a new observation at each point, or for the mean of ``m``.

        A weighted fit needs the ``weights`` of the new observations, unless it has a rule.
        ``at_std_error`` widens a line's intervals for an x that is itself a forecast. The other
        options are those of ``mean_response``.

        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> [round(end, 1) for end in fit.predict(21).select("conf_low", "conf_high").row(0)]
        [33.4, 96.6]
        """
        return prediction.predict(
            self._model,
            prediction.points_at(self._model, at),
            level=level,
            alternative=alternative,
            simultaneous=simultaneous,
            m=m,
            weights=weights,
            at_std_error=at_std_error,
            back_transform=back_transform,
        )

    def band(
        self, at: Any = None, *, level: float = 0.95, back_transform: bool = False
    ) -> pl.DataFrame:
        """The Working-Hotelling band, which holds the whole true line: W² = p·F(1 − α; p, n − p).

        Without ``at`` it is given on a grid over the range of the predictor.
        """
        model = self._model
        points = prediction.grid(model) if at is None else prediction.points_at(model, at)
        return prediction.mean_response(
            model,
            points,
            level=level,
            simultaneous="working-hotelling",
            back_transform=back_transform,
        )
