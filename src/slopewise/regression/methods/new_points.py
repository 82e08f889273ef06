"""A fit at new values of its predictors, and read backwards from new values of its response."""

import math
from functools import partial
from typing import Any

import numpy as np

from slopewise.regression.display.predictions import prediction_document
from slopewise.regression.display.readings import calibration_document, detection_document
from slopewise.regression.estimates import prediction
from slopewise.regression.estimates.calibration import detection, inverse
from slopewise.regression.methods.figures import FitFigures
from slopewise.show.call import recorded
from slopewise.show.result import ResultTable, described
from slopewise.spec.points import Points
from slopewise.typing import (
    Alternative,
    DetectionMethod,
    Family,
    InverseMethod,
    MeanFamily,
    PredictionFamily,
)


class FitAtPoints(FitFigures):
    __slots__ = ()

    @recorded
    def mean_response(
        self,
        at: Any = None,
        *,
        level: float = 0.95,
        alternative: Alternative = "two-sided",
        simultaneous: MeanFamily | None = None,
        back_transform: bool = False,
    ) -> ResultTable:
        """Confidence intervals for the mean of Y at each point.

        ``at`` is a value or a sequence where there is one predictor, and otherwise a dict or a
        frame. It is in the data's own units. ``simultaneous`` makes all the intervals hold
        together.

        With a transformed response, a column ``scale`` says which scale the results are on. With
        ``back_transform`` that is the original one, where they describe the median, not the mean.
        """
        points = prediction.points_at(self._model, at)
        return self._at(points, None, level, alternative, simultaneous, back_transform)

    @recorded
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
    ) -> ResultTable:
        """Prediction intervals for a new observation at each point, or for the mean of ``m``.

        A weighted fit needs the ``weights`` of the new observations, unless it has a rule.
        ``at_std_error`` widens a line's intervals for an x that is itself a forecast. The other
        options are those of ``mean_response``.

        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> [round(end, 1) for end in fit.predict(21).select("conf_low", "conf_high").row(0)]
        [33.4, 96.6]
        """
        points = prediction.points_at(self._model, at)
        new = {"m": m, "weights": weights, "at_std_error": at_std_error}
        return self._at(points, new, level, alternative, simultaneous, back_transform)

    @recorded
    def band(
        self, at: Any = None, *, level: float = 0.95, back_transform: bool = False
    ) -> ResultTable:
        """The Working-Hotelling band, which holds the whole true line: W² = p·F(1 − α; p, n − p).

        Without ``at`` it is given on a grid over the range of the predictor.
        """
        model = self._model
        points = prediction.grid(model) if at is None else prediction.points_at(model, at)
        return self._at(points, None, level, "two-sided", "working-hotelling", back_transform)

    @recorded
    def inverse_predict(
        self,
        y: Any,
        *,
        level: float = 0.95,
        m: Any = 1,
        weights: Any = None,
        method: InverseMethod = "inversion",
        alternative: Alternative = "two-sided",
        column: str | None = None,
        id: str | None = None,
    ) -> ResultTable:
        """Estimate the x behind each measured y, as (y − b₀)/b₁. It assumes what ``predict`` does.

        The fit may also be a parabola, or be in a transformation of x such as its logarithm.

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
        alternative
            ``"greater"`` gives a lower bound alone, and ``"less"`` an upper.
        column
            The column of y in a frame or a file, if it is not named as the response.
        id
            Its column of names. Rows that share one are replicates, which are averaged.

        Returns
        -------
        A row for each y. ``interval_kind`` is ``"bounded"``, or else the slope is too uncertain
        for that: ``"whole line"``, or ``"two rays"`` for x ≥ conf_low or x ≤ conf_high. It is
        ``"one ray"`` for a bound, or where a curve turns before one limit is reached.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> found = fit.inverse_predict(50).select("estimate", "conf_low", "conf_high")
        >>> [round(value, 1) for value in found.row(0)]
        [17.2, 9.1, 25.4]
        """
        model = self._model
        options: dict[str, Any] = {"level": level, "method": method, "alternative": alternative}
        if id is None:
            table = inverse.inverse_predict(model, y, column, m=m, weights=weights, **options)
        else:
            table = inverse.inverse_predict_samples(
                model, y, column, id, m=m, weights=weights, **options
            )
        is_constant = np.ndim(m) == 0 and (id is None or m == math.inf)
        return self._table(table, calibration_document, m=m if is_constant else None, **options)

    @recorded
    def detection_limits(
        self,
        method: DetectionMethod = "din",
        *,
        alpha: float = 0.05,
        beta: float = 0.05,
        k: float = 3,
        m: int = 1,
        up_to: float | None = None,
    ) -> ResultTable:
        """The limits of decision, detection and quantitation of an unweighted calibration line.

        A blank exceeds the first with probability ``alpha``, and an amount at the second falls
        below the first with probability ``beta``. At the third, the interval is ±1/``k`` of the
        amount. ``m`` is the number of readings of a sample. The methods are DIN 32645's sum of two
        t, ISO 11843-2's noncentral t, the prediction ``"band"``, and ICH Q2's 3.3 and 10 s/b₁.

        >>> import slopewise as sw
        >>> fit = sw.fit(x=[0, 1, 2, 3, 4, 5], y=[0.1, 2.0, 4.3, 5.9, 8.1, 10.0])
        >>> fit.detection_limits()["x"].round(2).to_list()
        [0.2, 0.39, 0.72]
        """
        model, rows = self._model, self._fitted
        if up_to is not None:
            rows = detection.lowest_standards(self._rows("choosing the lowest standards"), up_to)
            model = rows.model
        table = detection.detection_limits(model, rows, method, alpha, beta, k, m)
        rates: dict[str, Any] = {"method": method, "alpha": alpha, "beta": beta, "k": k, "m": m}
        return described(table, partial(detection_document, model=model, **rates))

    def _at(
        self,
        points: Points,
        new: dict[str, Any] | None,
        level: float,
        alternative: Alternative,
        simultaneous: Family | None,
        back_transform: bool,
    ) -> ResultTable:
        """Predictions of the observations that ``new`` describes, or else mean responses."""
        options: dict[str, Any] = {
            "level": level,
            "alternative": alternative,
            "simultaneous": simultaneous,
            "back_transform": back_transform,
        }
        if new is None:
            table, m = prediction.mean_response(self._model, points, **options), None
        else:
            table, m = prediction.predict(self._model, points, **new, **options), new["m"]
        return self._table(table, prediction_document, m=m, **options)
