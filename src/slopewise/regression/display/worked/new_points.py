"""The mean response, a prediction and the band, at each point that was asked about."""

import functools
import math
import operator
from dataclasses import dataclass
from typing import Any

import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.inference.distributions import f_critical
from slopewise.inference.records import Interval
from slopewise.numerics.arrays import Floats
from slopewise.regression.display.worked.figures import Figures, LineFigures, Question
from slopewise.regression.estimates.by_hand import Variances, prediction_variances
from slopewise.regression.estimates.prediction import mean_response, points_at, predict
from slopewise.regression.model.model import Model
from slopewise.show.elements import Elements, Heading, Paragraph
from slopewise.show.numbers import digits_to_resolve, percent
from slopewise.show.worked.decisions import interval_steps
from slopewise.show.worked.formula import Formula, Quantity, sqrt
from slopewise.show.worked.steps import Step
from slopewise.spec.matrices import matrix_at
from slopewise.spec.points import Points

MOST_POINTS = 100
_MOST_TERMS = 8


def at_new_points(f: Figures, question: Question) -> Elements:
    if question.at is None:
        return []
    points = points_at(f.model, question.at)
    if points.batch.size > MOST_POINTS:
        raise SlopewiseError(
            f"at has {points.batch.size:,} points, and the limit for working each one out is "
            f"{MOST_POINTS}. Use predict() or mean_response() for more."
        )
    tables = _Tables(f.model, question, points)
    return [step for h in range(points.batch.size) for step in _Point(f, tables, h).steps()]


@dataclass
class _Tables:
    """The results at all the points, each found once."""

    model: Model
    question: Question
    points: Points

    @functools.cached_property
    def means(self) -> pl.DataFrame:
        return mean_response(self.model, self.points, level=self.question.level)

    @functools.cached_property
    def band(self) -> pl.DataFrame:
        level = self.question.level
        return mean_response(self.model, self.points, level=level, simultaneous="working-hotelling")

    @functools.cached_property
    def predictions(self) -> tuple[pl.DataFrame, Variances]:
        level, m, weights = self.question.level, self.question.m, self.question.weights
        table = predict(self.model, self.points, level=level, m=m, weights=weights)
        return table, prediction_variances(self.model, self.points, m, weights)

    @functools.cached_property
    def columns(self) -> Floats:
        spec = self.model.spec
        return matrix_at(spec, self.points.batch).dense(len(spec.columns) + 1).high[:-1]


class _Point:
    def __init__(self, f: Figures, tables: _Tables, h: int) -> None:
        self.f, self.question, self.tables, self.h = f, (question := tables.question), tables, h
        self.mean = tables.means.row(h, named=True)
        estimate, error = self.mean["estimate"], self.mean["std_error"]
        digits = digits_to_resolve(estimate, None if f.model.is_perfect else error)
        self.estimate = Quantity("Ŷₕ", math.nan if estimate is None else estimate, digits)
        self.error = Quantity("s{Ŷₕ}", math.nan if error is None else error)
        area = (1 + question.level) / 2
        self.t = Quantity(f"t({area:.12g}; {f.model.df:.10g})", self.mean["multiplier"])

    def steps(self) -> Elements:
        where = ", ".join(f"{key.name} = {_value(key[self.h])}" for key in self.tables.points.shown)
        heading = Heading(
            f"Mean response and prediction at {where}" if where else "A new observation"
        )
        if math.isnan(self.error.value):
            return [heading, Paragraph("The mean response or its standard error is undefined.")]
        caution = Paragraph(
            "This point lies outside the range of the data, where nothing shows that the model "
            "still holds."
        )
        return [
            heading,
            *([caution] if self.mean["extrapolated"] else []),
            *self._mean_response(),
            *self._prediction(),
            *self._band(),
        ]

    def _mean_response(self) -> Elements:
        f, spec = self.f, self.f.model.spec
        height: Formula | str = "Xₕ′b"
        error: Formula | str = "√(Xₕ′s²{b}Xₕ)"
        xs = self._terms()
        if xs:
            products = (b * x for b, x in zip(f.b[spec.intercept :], xs, strict=True))
            height = functools.reduce(operator.add, [*f.b[: spec.intercept], *products])
        if isinstance(f, LineFigures) and f.is_classical:
            error = sqrt(f.mse * f.variance_factor(xs[0]))
        return [
            Paragraph(f"The mean response, with its {percent(self.question.level)} interval:"),
            *map(Step, xs if spec.plain_terms is None else []),
            Step(self.estimate, height),
            Step(self.error, error),
            *self._limits(self.mean, self.t * self.error),
        ]

    def _terms(self) -> list[Quantity]:
        """Their values at this point, unless they are many or the model holds another basis."""
        spec = self.f.model.spec
        if spec.powers is not None or len(spec.columns) > _MOST_TERMS:
            return []
        values = self.tables.columns[:, self.h].tolist()
        indexes = self.f.indexes[spec.intercept :] if len(values) != 1 else [""]
        return [Quantity(f"Xₕ{index}", value) for index, value in zip(indexes, values, strict=True)]

    def _prediction(self) -> Elements:
        f, model, m, weights = self.f, self.f.model, self.question.m, self.question.weights
        if weights is None and not model.has_prediction_limits:
            need = "the weight of the new observation" if f.is_classical else "constant variance"
            return [Paragraph(f"A prediction interval needs {need}, so there is none here.")]
        table, parts = self.tables.predictions
        row = table.row(self.h, named=True)
        of_mean = Quantity("s²{Ŷₕ}", parts.of_mean.item(self.h))
        own = Quantity("s²{new}", parts.of_observation.item(self.h))
        share: Formula = f.mse if m == 1 else f.mse / Quantity("m", m)
        if model.is_weighted or weights is not None:
            share = share / Quantity("wₕ", parts.weights.item(self.h))
        error = Quantity("s{pred}", row["std_error"])
        new = "a new observation" if m == 1 else f"the mean of m = {m:,} new observations"
        return [
            Paragraph(
                f"The variance in predicting {new} has two parts: the uncertainty of the mean "
                "response, which more data would shrink, and the scatter about that mean, which "
                "it would not."
            ),
            Step(of_mean, self.error**2),
            Step(own, share),
            Step(error, sqrt(of_mean + own)),
            *self._limits(row, self.t * error),
        ]

    def _band(self) -> Elements:
        model, level = self.f.model, self.question.level
        if model.p == 1:
            return []
        row = self.tables.band.row(self.h, named=True)
        quantile = Quantity(
            f"F({level:.12g}; {model.p}, {model.df:.10g})",
            f_critical(1 - level, model.p, model.df),
        )
        w = Quantity("W", row["multiplier"])
        return [
            Paragraph(
                "The Working-Hotelling band holds the mean response at every point at once, "
                "so its multiplier is larger than t."
            ),
            Step(w, sqrt(model.p * quantile)),
            *self._limits(row, w * self.error),
        ]

    def _limits(self, row: dict[str, Any], margin: Formula) -> Elements:
        interval = Interval(row["conf_low"], row["conf_high"], self.question.level)
        return interval_steps(self.estimate, margin, interval)


def _value(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)
