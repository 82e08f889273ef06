"""A fit's figures under the textbook's names."""

from dataclasses import dataclass
from typing import Any

from slopewise.regression.estimates.by_hand import raw_sums
from slopewise.regression.estimates.coefficients import sums
from slopewise.regression.model.model import Model
from slopewise.show.numbers import digits_to_resolve
from slopewise.show.worked.formula import Formula, Quantity
from slopewise.show.worked.latex import subscript
from slopewise.typing import Alternative


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """What is to be worked out. ``null`` and ``alternative`` are for the test of a slope."""

    level: float = 0.95
    alpha: float = 0.05
    null: float = 0
    alternative: Alternative = "two-sided"
    at: Any = None
    m: int = 1
    weights: Any = None


class Figures:
    """The figures that any model has."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.is_classical = model.std_errors == "classical"
        self.n = Quantity("n", model.n)
        self.df_error = self.n - model.p
        self.sse, self.ssr = Quantity("SSE", model.sse), Quantity("SSR", model.ssr)
        self.ssto, self.mse = Quantity("SSTO", model.ssto), Quantity("MSE", model.mse)
        first = int(not model.spec.intercept)
        self.indexes = [subscript(j) for j in range(first, first + model.p)]
        self.b, self.errors = [], []
        for position, index in enumerate(self.indexes):
            found = model.coefficient(position)
            digits = digits_to_resolve(
                found.estimate, None if model.is_perfect else found.std_error
            )
            self.b.append(Quantity(f"b{index}", found.estimate, digits))
            self.errors.append(Quantity(f"s{{b{index}}}", found.std_error))

    def total(self, term: str) -> str:
        """The notation for a sum over the rows, weighted if the fit is."""
        return f"Σwᵢ{term}" if self.model.is_weighted else f"Σ{term}"


class LineFigures(Figures):
    """The figures of a model with one term. Through the origin, the sums of squares are about 0."""

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        raw, centred = raw_sums(model), sums(model)
        self.weight = Quantity("Σwᵢ", raw.w) if model.is_weighted else self.n
        self.sum_x, self.sum_y, self.sum_xx, self.sum_yy, self.sum_xy = (
            Quantity(self.total(term), value, 8)
            for term, value in zip(("Xᵢ", "Yᵢ", "Xᵢ²", "Yᵢ²", "XᵢYᵢ"), raw[1:], strict=True)
        )
        self.mean_x = Quantity("X̄", centred.mean_x, digits_to_resolve(centred.mean_x, centred.sd_x))
        self.mean_y = Quantity("Ȳ", centred.mean_y, digits_to_resolve(centred.mean_y, centred.sd_y))
        self.ss_x, self.ss_y, self.scp = self.sum_xx, self.sum_yy, self.sum_xy
        if model.spec.intercept:
            self.ss_x, self.ss_y = Quantity("SS_X", centred.ss_x), Quantity("SS_Y", centred.ss_y)
            self.scp = Quantity("SCP_XY", centred.scp_xy)

    def variance_factor(self, x: Quantity | None) -> Formula:
        """What multiplies σ² in the variance of the line's height at x, or at 0 for None."""
        if x is not None and not self.model.spec.intercept:
            return x**2 / self.ss_x
        distance = self.mean_x if x is None else x - self.mean_x
        return 1 / self.weight + distance**2 / self.ss_x
