"""What a fit says about new values of the predictors."""

from typing import Any

import polars as pl

from slopewise.api.fit_base import FitBase
from slopewise.inference.distributions import Alternative
from slopewise.regression import prediction
from slopewise.regression.prediction import MeanFamily, PredictionFamily


class Predictions(FitBase):
    __slots__ = ()

    def mean_response(
        self,
        at: Any = None,
        *,
        level: float = 0.95,
        alternative: Alternative = "two-sided",
        simultaneous: MeanFamily | None = None,
    ) -> pl.DataFrame:
        """Confidence intervals for the mean of Y at each point.

        ``at`` is a value or a sequence where there is one predictor, and otherwise a dict or a
        frame. It is in the data's own units. ``simultaneous`` makes all the intervals hold
        together.
        """
        return prediction.mean_response(
            self._model,
            prediction.points_at(self._model, at),
            level=level,
            alternative=alternative,
            simultaneous=simultaneous,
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
    ) -> pl.DataFrame:
        """Prediction intervals for a new observation at each point, or for the mean of ``m``.

        A weighted fit needs the ``weights`` of the new observations, unless it has a rule.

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
        )

    def band(self, at: Any = None, *, level: float = 0.95) -> pl.DataFrame:
        """The Working-Hotelling band, which holds the whole true line: W² = p·F(1 − α; p, n − p).

        Without ``at`` it is given on a grid over the range of the predictor.
        """
        model = self._model
        points = prediction.grid(model) if at is None else prediction.points_at(model, at)
        return prediction.mean_response(
            model, points, level=level, simultaneous="working-hotelling"
        )
