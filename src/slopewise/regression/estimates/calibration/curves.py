"""Inverse prediction on a parabola, or on a line or a parabola in a transformation of x."""

from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial.polynomial import polyval

from slopewise.errors import SlopewiseError
from slopewise.numerics.arrays import Floats
from slopewise.numerics.exact.project import project
from slopewise.regression.model.model import Model
from slopewise.sources.batch import Batch
from slopewise.sources.column import Column
from slopewise.spec.formulas.back_transform import original_scale
from slopewise.spec.formulas.derivative import derivative
from slopewise.spec.formulas.expressions import Expression, columns_in, evaluate
from slopewise.spec.matrices import matrix_at
from slopewise.typing import InverseMethod

# A limit is bracketed by steps that grow from a sliver of its standard error, and then bisected.
_STEPS = 2.0 ** np.arange(-3, 41)
_HALVINGS = 50


class Parabola(NamedTuple):
    """The fit in u, which is its first term, moved and scaled to run from −1 to 1."""

    term: Expression
    centre: float
    reach: float
    is_positive: bool
    mean: Floats
    """The coefficients of 1, u and u²."""
    variance: Floats
    """Those of the variance of that mean."""

    @staticmethod
    def of(model: Model) -> "Parabola":
        spec, (term,) = model.spec, model.spec.terms[0].expressions
        (name,), ends = spec.variables, np.array(model.range_of(spec.variables[0]))
        first, last = evaluate(term, {name: (ends, np.zeros(2))}, 2)[0]
        empty = np.empty(0)
        curve = Parabola(term, (first + last) / 2, (last - first) / 2, ends[0] > 0, empty, empty)
        # Three points give a parabola, and the covariance of their heights gives its variance.
        nodes = np.array([-1.0, 0.0, 1.0])
        try:
            x = np.array([ends[0], curve.x_at(nodes[1:2]).item(), ends[1]])
        except SlopewiseError:
            raise SlopewiseError(
                f"{spec.terms[0].label!r} cannot be solved for {name!r}, so there is no inverse "
                "prediction. Make it a column, and fit that."
            ) from None
        images = project(model.solution, matrix_at(spec, Batch({name: Column(x)}, {}, 3)))
        recipes = np.linalg.inv(np.vander(nodes, increasing=True))
        recipes[2] *= spec.degree == 2
        mean = recipes @ model.evaluate(images)[0]
        products = model.covariance_along(model.coordinates(images) @ recipes.T)[::-1]
        curve = curve._replace(
            mean=mean, variance=np.array([products.trace(k) for k in range(-2, 3)])
        )
        if abs(curve.vertex) < 1:
            raise SlopewiseError(
                f"The curve turns at {name} = {curve.x_at(np.array([curve.vertex])).item():.4g}, "
                "within the range of the standards, so one y has two answers. Leave out the "
                "standards beyond the turn. A response that levels off needs a logistic "
                "curve, which "
                "Slopewise does not fit."
            )
        return curve

    @property
    def vertex(self) -> float:
        return float(-self.mean[1] / (2 * self.mean[2])) if self.mean[2] else np.inf

    def x_at(self, u: Floats) -> Floats:
        values = self.centre + self.reach * u
        return original_scale(self.term, values, is_positive=self.is_positive)

    def invert(
        self, y: Floats, new_variance: Any, power: float, t: float, method: InverseMethod
    ) -> tuple[Floats, Floats, Floats, Floats]:
        """The estimates, their errors and their limits, if y has the variance given times x^power.

        Only the branch that holds the standards counts. A limit beyond its turn is infinite.
        """

        def variance_at(u: Floats) -> Any:
            rule = np.maximum(self.x_at(u), 0.0) ** power if power else 1.0
            return new_variance * rule + polyval(u, self.variance)

        def is_ruled_out(u: Floats) -> Any:
            return (y - polyval(u, self.mean)) ** 2 > t * t * variance_at(u)

        (_, b, c), rise = self.mean, y - self.mean[0]
        u = 2 * rise / (b + np.copysign(np.sqrt(b * b + 4 * c * rise), b))
        u[~np.isfinite(self.x_at(u))] = np.nan  # beyond an asymptote
        x, spread = self.x_at(u), np.sqrt(variance_at(u)) / np.abs(b + 2 * c * u)
        spread[(x <= 0) & bool(power)] = np.nan  # where the rule gives no weight
        (name,) = set(columns_in(self.term))
        rate = evaluate(derivative(self.term, name), {name: (x, np.zeros(len(x)))}, len(x))[0]
        error = spread * np.abs(self.reach / rate)
        if method == "wald" or not np.any(spread > 0):
            return x, error, x - t * error, x + t * error
        turn = self.vertex
        steps = u + np.multiply.outer(np.outer(_STEPS, [-1, 1]), t * spread)
        steps = np.minimum(steps, turn) if turn > 0 else np.maximum(steps, turn)
        is_out = is_ruled_out(steps)
        inside, outside = np.array([u, u]), np.take_along_axis(steps, is_out.argmax(0)[None], 0)[0]
        for _ in range(_HALVINGS):
            middle = (inside + outside) / 2
            is_beyond = is_ruled_out(middle)
            inside, outside = (
                np.where(is_beyond, inside, middle),
                np.where(is_beyond, middle, outside),
            )
        low, high = np.where(
            is_out.any(axis=0), self.x_at(inside), [[-np.inf], [np.inf]] + 0 * spread
        )
        return x, error, low, high
