"""Least squares from Moments, by symmetric elimination in double-double."""

from typing import NamedTuple

import numpy as np

from slopewise.numerics.arrays import Booleans, Floats, Integers
from slopewise.numerics.exact import double_double as dd
from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.kernels.primitives import cost_of_each, each
from slopewise.numerics.kernels.runner import helper, kernel

# The relative error of sums of products, with a margin.
NOISE = 2.0**-96
# A pivot this small, relative to what cancelled in it, would leave fewer than ten digits.
SMALLEST_PIVOT = 2.0**-70
# An error sum of squares this small, likewise, has fewer than fifteen.
_SMALLEST_EXACT_SSE = 2.0**-52

# Residuals so many times the noise floor give SSE to ten digits.
_TRUSTED_RESIDUALS = 2.0**26

# The columns of `Solution.figures`.
SSE, SSR, SSTO, NOISE_FLOOR, ROUNDING, IS_INEXACT = range(6)


class Solution(NamedTuple):
    """The regression of the last column of some Moments on the others, for each group."""

    transform: Floats
    """Double-double ``[group, part, i, j]``, lower triangular. It takes a row (1, x₁, …, y) to
    its coordinates in an orthonormal basis of the model, followed by its residual. Coordinate 0
    belongs to the intercept, and is 0 where there is none."""

    figures: Floats
    """``[group, SSE]`` and so on. Residuals of a length below NOISE_FLOOR are an artefact of the
    arithmetic, and below ROUNDING one of storing the data. IS_INEXACT is 1 if so much cancelled
    in SSE that it should be summed from the residuals instead."""

    dependent: Integers
    """The first column that the ones before it determine, or 0 if there is none. The figures of
    such a group are NaN, and row ``dependent`` of its transform is the dependency."""

    @property
    def sse(self) -> Floats:
        return self.figures[:, SSE]

    @property
    def ssr(self) -> Floats:
        return self.figures[:, SSR]

    @property
    def ssto(self) -> Floats:
        """The total sum of squares: about the mean, or about zero without an intercept."""
        return self.figures[:, SSTO]

    @property
    def noise_floor(self) -> Floats:
        return self.figures[:, NOISE_FLOOR]

    @property
    def rounding(self) -> Floats:
        return self.figures[:, ROUNDING]

    @property
    def is_inexact(self) -> Booleans:
        inexact: Booleans = self.figures[:, IS_INEXACT] == 1
        return inexact

    @property
    def has_inexact_group(self) -> bool:
        if len(self.figures) == 1:  # where NumPy's reductions would slow a small fit
            return self.figures.item(IS_INEXACT) == 1
        return bool(self.is_inexact.any())

    def sums_of_squares(self) -> list[float]:
        """SSE, SSR and SSTO of the first group."""
        sums: list[float] = self.figures[0, : SSTO + 1].tolist()
        return sums

    @property
    def coefficients(self) -> Floats:
        """Double-double ``[group, part, j]``: the intercept, and then a slope for each column."""
        return -self.transform[:, :, -1, :-1]

    @property
    def recipes(self) -> Floats:
        """``[i, j]``: how much of column j goes into the first group's coordinate i.

        For a line, ``[0, 0]`` is 1/√n and ``[1, 1]`` is 1/√SS_X.
        """
        recipes: Floats = self.transform[0, 0]
        return recipes

    @property
    def looks_perfect(self) -> Booleans:
        """Whether the residuals are no longer than storing or summing the rows could make them."""
        return np.sqrt(self.sse) <= np.maximum(self.rounding, self.noise_floor)

    def deny_perfection(self, groups: Integers) -> None:
        """Say that these groups' errors are real. SSE is NaN where it has too few digits left."""
        self.figures[groups, ROUNDING] = 0.0
        is_lost = np.sqrt(self.sse[groups]) <= _TRUSTED_RESIDUALS * self.noise_floor[groups]
        self.figures[groups[is_lost], SSE] = np.nan

    def replace_sse(self, groups: Integers, sse: Floats) -> None:
        is_noise = np.sqrt(sse) <= self.figures[groups, NOISE_FLOOR]
        self.figures[groups, SSE] = np.where(is_noise, 0.0, sse)

    def take(self, groups: slice | Integers) -> "Solution":
        return Solution(self.transform[groups], self.figures[groups], self.dependent[groups])

    @staticmethod
    def empty(moments: Moments) -> "Solution":
        shape = moments.sums.shape
        return Solution(np.zeros(shape), np.empty((shape[0], 6)), np.zeros(shape[0], np.int64))


def solve(moments: Moments, *, intercept: bool = True, into: Solution | None = None) -> Solution:
    """Regress the last column on the others, in every group."""
    solution = into or Solution.empty(moments)
    _solve(moments.sums, moments.precision, intercept, *solution)
    return solution


def solve_independent(moments: Moments, *, intercept: bool = True) -> tuple[Solution, list[int]]:
    """Solve one group on those columns that earlier ones do not determine, and say which."""
    kept = list(range(1, moments.columns + 1))
    while True:
        solution = solve(moments.select(kept), intercept=intercept)
        if not solution.dependent[0]:
            return solution, kept
        del kept[solution.dependent[0] - 1]


@kernel(lambda sums, *_: sums.size * (4 + 25 * cost_of_each(sums.shape[2] / 2)), compiling=2.5)
def _solve(
    sums: Floats,
    precision: Floats,
    intercept: bool,
    transform: Floats,
    figures: Floats,
    dependent: Integers,
) -> None:
    size = sums.shape[2]
    y = size - 1
    gram = np.empty((1, 2, size, size))
    spread, length = np.empty(size), np.empty(size)
    for g in range(len(sums)):
        _start(sums, g, intercept, gram, transform, spread, length)
        ssto, ssr, magnifier = gram[0, 0, y, y], dd.ZERO, 1.0
        for j in range(1, size):
            cancelled = rounding = extent = 0.0
            for i in range(1, j + 1):
                multiple = abs(transform[g, 0, j, i])
                cancelled += multiple * spread[i]
                extent += multiple * length[i]
                rounding += multiple * length[i] * precision[i - 1]
            # Rounding explains a column only if the others leave next to nothing of it.
            rounding = min(rounding, 0.1 * spread[j])
            pivot = gram[0, 0, j, j]
            if j == y:
                figures[g, SSE] = pivot if pivot > NOISE * cancelled * cancelled else 0.0
                figures[g, SSR] = ssr[0] if figures[g, SSE] > 0 else ssto
                figures[g, SSTO] = ssto
                figures[g, NOISE_FLOOR] = NOISE * (cancelled * magnifier + extent / 64)
                figures[g, ROUNDING] = max(rounding, length[y] * precision[y - 1] / 16)  # an ulp
                figures[g, IS_INEXACT] = pivot < _SMALLEST_EXACT_SSE * cancelled * cancelled
            elif pivot > max(rounding * rounding, SMALLEST_PIVOT * cancelled * cancelled):
                magnifier = max(magnifier, cancelled / np.sqrt(pivot))
                ssr = dd.add(ssr, _eliminate(gram, j, transform, g, spread))
            else:
                dependent[g] = j
                figures[g] = np.nan
                break


@helper
def _start(
    sums: Floats,
    g: int,
    intercept: bool,
    gram: Floats,
    transform: Floats,
    spread: Floats,
    length: Floats,
) -> None:
    """Set up the products to eliminate, and each column's length about its mean and about 0."""
    size, weight = sums.shape[2], dd.get(sums, g, 0, 0)
    if intercept:
        dd.put(transform, g, 0, 0, dd.divide(dd.ONE, dd.square_root(weight)))
    for i in range(1, size):
        mean = dd.add(dd.get(sums, g, i, 0), dd.get(sums, g, 0, i))
        transform[g, 0, i, i] = 1.0
        if intercept:
            dd.put(transform, g, i, 0, dd.subtract(dd.ZERO, mean))
        for j in each(i, size):
            product = dd.get(sums, g, i, j)
            if not intercept:
                other = dd.add(dd.get(sums, g, j, 0), dd.get(sums, g, 0, j))
                product = dd.add(product, dd.multiply(dd.multiply(weight, mean), other))
            dd.put(gram, 0, i, j, product)
        spread[i] = np.sqrt(gram[0, 0, i, i])
        length[i] = np.sqrt(sums[g, 0, i, i] + weight[0] * mean[0] * mean[0])


@helper
def _eliminate(gram: Floats, j: int, transform: Floats, g: int, spread: Floats) -> dd.Pair:
    """Take column j out of the later ones, and give the sum of squares that it explains."""
    size, pivot, explained = gram.shape[2], dd.get(gram, 0, j, j), dd.ZERO
    for i in range(j + 1, size):
        product = dd.get(gram, 0, j, i)
        if abs(product[0]) <= NOISE / 16 * spread[j] * spread[i]:  # orthogonal but for noise
            product = dd.ZERO
        multiple = dd.divide(product, pivot)
        explained = dd.multiply(multiple, product)
        for k in each(i, size):
            part = dd.multiply(multiple, dd.get(gram, 0, j, k))
            dd.put(gram, 0, i, k, dd.subtract(dd.get(gram, 0, i, k), part))
        for k in each(0, j + 1):
            part = dd.multiply(multiple, dd.get(transform, g, j, k))
            dd.put(transform, g, i, k, dd.subtract(dd.get(transform, g, i, k), part))
    root = dd.square_root(pivot)
    for k in each(0, j + 1):
        dd.put(transform, g, j, k, dd.divide(dd.get(transform, g, j, k), root))
    return explained
