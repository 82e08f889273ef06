"""Designs: how the columns of a batch become the terms and the response of a model."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from slopewise.errors import SlopewiseError
from slopewise.numerics.arrays import Floats
from slopewise.numerics.exact import double_double as dd
from slopewise.numerics.exact.expand import raise_powers
from slopewise.sources.batch import Batch
from slopewise.sources.column import Column, stack

INTERCEPT = "Intercept"


class Design:
    """Each variable is a term as it stands. Subclasses compute their terms.

    A batch's numbers are the variables and then what the response is made of; its labels are the
    categories. New points have no response.
    """

    categories: tuple[str, ...] = ()

    formula: str | None = None
    """As it was typed, if the terms are computed by one."""

    is_transformed = False
    """Whether the response is computed from the data, and not one of its columns."""

    limits: Floats | None = None
    """The least (row 0) and greatest (row 1) of each variable, where the terms do not show it."""

    def __init__(self, variables: Sequence[str], response: str, *, intercept: bool) -> None:
        self.variables = self.terms = tuple(variables)
        self.response = response
        self.intercept = intercept

    @property
    def coefficient_names(self) -> tuple[str, ...]:
        if not self.intercept:
            return self.terms
        return (INTERCEPT, *(term + "_" if term == INTERCEPT else term for term in self.terms))

    @property
    def is_line(self) -> bool:
        """Whether the one term is the one variable, as it stands."""
        return len(self.terms) == 1 and self.terms == self.variables

    def matrix(self, batch: Batch) -> tuple[Floats, Floats]:
        """A basis of the terms and then the response, as high and low rows."""
        return stack(batch.numbers[: len(self.variables) + 1])

    def matrix_at(self, points: Batch) -> tuple[Floats, Floats]:
        """The same for new points, with 0 for the response."""
        zeros = Column(np.zeros(points.size))
        return self.matrix(points._replace(numbers=(*points.numbers, zeros)))

    def precision(self, batch: Batch) -> list[float]:
        """The relative rounding error in each row of the matrix."""
        return [column.precision for column in batch.numbers[: len(self.variables) + 1]]

    def original_scale(self, values: Floats) -> Floats:
        """Values of the response, in the units of the column that it was computed from."""
        return values

    def coefficient_vectors(self) -> list[list[Fraction]] | None:
        """Each coefficient as a combination of those of (1, basis), unless they are the same."""
        return None


class PolynomialDesign(Design):
    """The powers of one variable, fitted as powers of its distance from ``centre``.

    Raw powers of a variable with an offset, such as a time, would be collinear even in
    double-double. The coefficients are mapped back exactly.
    """

    def __init__(
        self, line: Design, degree: int, *, centre: float, least: float, greatest: float
    ) -> None:
        super().__init__(line.variables, line.response, intercept=line.intercept)
        (name,) = line.variables
        self.terms = (name, *(f"{name}^{power}" for power in range(2, degree + 1)))
        self.limits = np.array([[least], [greatest]])
        reach = max(abs(least), abs(greatest), greatest - least)
        if (
            reach
            and degree * max(abs(math.log10(reach)), abs(math.log10(greatest - least or 1))) > 120
        ):
            raise SlopewiseError(
                f"{self.terms[-1]!r} is beyond the limits of magnitude, 1e-120 to 1e120. "
                f"Measure {name!r} in other units, or lower the degree."
            )
        self._centre = centre
        self._scale = 2.0 ** -math.frexp(greatest - least)[1]

    def matrix(self, batch: Batch) -> tuple[Floats, Floats]:
        degree = len(self.terms)
        high, low = stack(batch.numbers[:2], spare=degree - 1)
        raise_powers(high, low, degree, self._centre, self._scale, self.intercept)
        return high, low

    def precision(self, batch: Batch) -> list[float]:
        x, y = super().precision(batch)
        return [x] * len(self.terms) + [y]

    def coefficient_vectors(self) -> list[list[Fraction]]:
        shift, scale = Fraction(-self._centre), Fraction(self._scale)
        count = len(self.coefficient_names)
        padding = [] if self.intercept else [Fraction(0)]
        return [
            padding + [math.comb(i, j) * shift ** max(i - j, 0) * scale**i for i in range(count)]
            for j in range(count)
        ]


def as_vectors(rows: Sequence[Sequence[Fraction]]) -> tuple[Floats, Floats, Floats]:
    """Exact vectors (constant, x₁, …, y) as the high, low and constant arguments of ``project``."""
    pairs = np.array([[dd.from_fraction(value) for value in row] for row in rows]).T
    return pairs[0, 1:], pairs[1, 1:], pairs[0, 0]
