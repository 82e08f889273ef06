"""A fit at new values of its predictors, and read backwards from new values of its response."""

import math
from functools import partial
from numbers import Real
from typing import Any

from slopewise.regression.display.predictions import prediction_document
from slopewise.regression.display.readings import calibration_document, detection_document
from slopewise.regression.estimates import prediction
from slopewise.regression.estimates.calibration import detection, inverse
from slopewise.regression.methods.figures import FitFigures
from slopewise.show.call import recorded
from slopewise.show.result import ResultTable, described
from slopewise.spec.points import Points
from slopewise.spec.weights import InverseX
from slopewise.typing import (
    Alternative,
    DetectionMethod,
    Family,
    IntoPoints,
    InverseMethod,
    MeanFamily,
    Numbers,
    PredictionFamily,
)


class FitAtPoints(FitFigures):
    __slots__ = ()

    @recorded
    def mean_response(
        self,
        at: IntoPoints | None = None,
        *,
        level: float = 0.95,
        alternative: Alternative = "two-sided",
        simultaneous: MeanFamily | None = None,
        back_transform: bool = False,
    ) -> ResultTable:
        """Confidence intervals for the mean of Y at each point.

        Parameters
        ----------
        at
            A value or a sequence if there is one predictor, and otherwise a dict, a frame or a
            file. It is in the data's own units.
        level
            The confidence level.
        alternative
            ``"greater"`` gives lower bounds alone, and ``"less"`` upper ones.
        simultaneous
            Make all the intervals hold together, by this method.
        back_transform
            With a transformed response, give the results on its original scale, where they describe
            the median and not the mean.

        Returns
        -------
        ResultTable
            The points, and then ``estimate std_error multiplier conf_low conf_high extrapolated``.
            With a transformed response, ``scale`` says which scale those are on.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> [round(end, 1) for end in fit.mean_response(21).select("conf_low", "conf_high").row(0)]
        [58.6, 71.4]
        """
        points = prediction.points_at(self._model, at)
        return self._at(points, None, level, alternative, simultaneous, back_transform)

    @recorded
    def predict(
        self,
        at: IntoPoints | None = None,
        *,
        level: float = 0.95,
        alternative: Alternative = "two-sided",
        simultaneous: PredictionFamily | None = None,
        m: float = 1,
        weights: Numbers | InverseX | None = None,
        at_std_error: Numbers | None = None,
        back_transform: bool = False,
    ) -> ResultTable:
        """Prediction intervals for a new observation at each point, or for the mean of ``m``.

        Parameters
        ----------
        at, level, alternative, simultaneous, back_transform
            As for ``mean_response``.
        m
            The number of new observations whose mean is predicted.
        weights
            The weight of each new observation, which a weighted fit needs unless it has a rule.
        at_std_error
            The standard error of an x that is itself a forecast. It widens a line's intervals.

        Returns
        -------
        ResultTable
            The columns of ``mean_response``. ``std_error`` is that of the prediction.

        References
        ----------
        Kutner, Nachtsheim, Neter and Li (2005). *Applied Linear Statistical Models*, 5th edition,
        chapters 2 and 4.

        Examples
        --------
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
        self, at: IntoPoints | None = None, *, level: float = 0.95, back_transform: bool = False
    ) -> ResultTable:
        """The Working-Hotelling band, which holds the whole true line: W² = p·F(1 − α; p, n − p).

        Parameters
        ----------
        at
            The points, as for ``mean_response``. By default they are a grid over the range of the
            predictor.
        level
            The confidence level.
        back_transform
            With a transformed response, give the results on its original scale, where they describe
            the median and not the mean.

        Returns
        -------
        ResultTable
            The columns of ``mean_response``.

        References
        ----------
        Working and Hotelling (1929). Applications of the theory of error to the interpretation of
        trends. *Journal of the American Statistical Association* 24.

        Examples
        --------
        >>> import slopewise as sw
        >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
        >>> round(fit.band(21)["multiplier"].item(), 3)
        2.526
        """
        model = self._model
        points = prediction.grid(model) if at is None else prediction.points_at(model, at)
        return self._at(points, None, level, "two-sided", "working-hotelling", back_transform)

    @recorded
    def inverse_predict(
        self,
        y: IntoPoints,
        *,
        level: float = 0.95,
        m: Numbers = 1,
        weights: Numbers | InverseX | None = None,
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
            A value, a sequence, or a frame or file with the response's column. It is in the data's
            own units, even if the response is transformed.
        level
            The confidence level.
        m
            How many readings each y is the mean of, on the model's scale: one number, or one each.
            With ``math.inf``, the result is the x at which the line itself reaches y.
        weights
            The weight of one reading, which a weighted fit needs unless it has a rule.
        method
            ``"inversion"`` (Fieller's) gives every x whose prediction interval holds y. ``"wald"``
            gives estimate ± t·std_error, which is good only if the slope is precise.
        alternative
            ``"greater"`` gives a lower bound alone, and ``"less"`` an upper.
        column
            The column of y in a frame or a file, if it is not named as the response.
        id
            Its column of names. Rows that share one are replicates, which are averaged.

        Returns
        -------
        ResultTable
            A row for each y. ``interval_kind`` is ``"bounded"``, or else the slope is too uncertain
            for that: ``"whole line"``, or ``"two rays"`` for x ≥ conf_low or x ≤ conf_high. It is
            ``"one ray"`` for a bound, or where a curve turns before one limit is reached.

        References
        ----------
        Fieller (1954). Some problems in interval estimation. *Journal of the Royal Statistical
        Society B* 16.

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
        is_constant = isinstance(m, Real) and (id is None or m == math.inf)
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

        Standards that bend, or whose scatter grows greatly, are refused, with the ``up_to`` that
        avoids it.

        Parameters
        ----------
        method
            DIN 32645's sum of two t, ISO 11843-2's noncentral t, the prediction ``"band"``, or ICH
            Q2's 3.3 and 10 s/b₁.
        alpha
            The chance that a blank exceeds the limit of decision.
        beta
            The chance that an amount at the limit of detection falls below that of decision.
        k
            At the limit of quantitation, the interval is ±1/k of the amount.
        m
            The number of readings of a sample.
        up_to
            Use an unweighted line of only the standards up to this amount.

        Returns
        -------
        ResultTable
            ``limit x y method``, with a row for each of the three limits.

        References
        ----------
        DIN 32645 (2008); ISO 11843-2 (2000); ICH Q2(R2) (2023).

        Hubaux and Vos (1970). Decision and detection limits for linear calibration curves.
        *Analytical Chemistry* 42.

        Examples
        --------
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
