"""Sum SSE from the residuals, for fits so nearly perfect that Moments leave it few digits."""

import numpy as np

from slopewise.numerics.arrays import Floats, Integers
from slopewise.numerics.exact import double_double as dd
from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.exact.solve import Solution
from slopewise.numerics.kernels.runner import kernel


def squared_residuals(
    moments: Moments,
    solution: Solution,
    groups: Integers,
    high: Floats,
    low: Floats,
    weights: Floats,
) -> Floats:
    """Each group's Σwe² over its complete rows. A row of group −1 is in none."""
    totals = np.zeros((len(solution.transform), 2))
    _add_squares(moments.sums, solution.transform, groups, high, low, weights, totals)
    sums: Floats = totals.sum(axis=1)
    return sums


@kernel(lambda sums, transform, groups, high, *_: 9 * high.size)
def _add_squares(
    sums: Floats,
    transform: Floats,
    groups: Integers,
    high: Floats,
    low: Floats,
    weights: Floats,
    totals: Floats,
) -> None:
    for row in range(len(groups)):
        g, residual = groups[row], dd.ZERO
        if g < 0:
            continue
        for j in range(1, len(high) + 1):
            value = (high[j - 1, row], low[j - 1, row] if low.size else 0.0)
            if transform[g, 0, 0, 0]:  # with an intercept, centring first spares an offset's digits
                value = dd.subtract(
                    dd.subtract(value, dd.get(sums, g, j, 0)), dd.get(sums, g, 0, j)
                )
            residual = dd.add(residual, dd.multiply(dd.get(transform, g, len(high), j), value))
        square = residual[0] * residual[0] * (weights[row] if weights.size else 1.0)
        if square > 0:  # which NaN is not
            totals[g, 0], totals[g, 1] = dd.add((totals[g, 0], totals[g, 1]), (square, 0.0))
