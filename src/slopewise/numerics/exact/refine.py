"""Residuals, for fits so nearly perfect that Moments leave their SSE few digits."""

import numpy as np

from slopewise.numerics.arrays import Codes, Floats
from slopewise.numerics.exact import double_double as dd
from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.exact.solve import Solution
from slopewise.numerics.kernels.primitives import cost_of_each, each
from slopewise.numerics.kernels.runner import kernel

_PIECE = 4096


def residuals_in_groups(
    moments: Moments, solution: Solution, groups: Codes, high: Floats, low: Floats
) -> Floats:
    """Each row's residual from the solution of its own group."""
    residuals = np.empty(len(groups))
    has_intercept = bool(solution.transform[0, 0, 0, 0])
    _residuals(moments.sums, solution.transform, has_intercept, groups, high, low, residuals)
    return residuals


@kernel(lambda sums, transform, _, groups, high, *rest: 90 * cost_of_each(high.size))
def _residuals(
    sums: Floats,
    transform: Floats,
    has_intercept: bool,
    groups: Codes,
    high: Floats,
    low: Floats,
    residuals: Floats,
) -> None:
    for start in range(0, len(groups), _PIECE):
        for row in each(start, min(start + _PIECE, len(groups))):
            g, residual = groups[row], dd.ZERO
            for j in range(1, len(high) + 1):
                value = (high[j - 1, row], low[j - 1, row] if low.size else 0.0)
                if has_intercept:  # Centring first spares an offset's digits.
                    value = dd.subtract(value, dd.get(sums, g, j, 0))
                    value = dd.subtract(value, dd.get(sums, g, 0, j))
                residual = dd.add(residual, dd.multiply(dd.get(transform, g, len(high), j), value))
            residuals[row] = residual[0]
