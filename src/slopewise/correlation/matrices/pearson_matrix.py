"""Pearson's r for every pair of columns, in one pass of matrix products.

The few pairs for which doubles are not enough get a second pass, with exact Moments.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce

import numpy as np

from slopewise.correlation.coefficients.association import FEWEST_PAIRS, Association
from slopewise.correlation.coefficients.pearson import Correlations
from slopewise.correlation.coefficients.whole_columns import refuse_infinity
from slopewise.numerics.arrays import Booleans, Floats, Integers
from slopewise.numerics.exact.accumulate import moments_of
from slopewise.numerics.exact.limits import is_extreme
from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.exact.pairwise import Pairwise, pairwise_of
from slopewise.numerics.exact.solve import solve
from slopewise.sources.batch import Batch, Reducer
from slopewise.sources.column import stack
from slopewise.sources.engines.threads import in_threads
from slopewise.sources.source import Table

_WIDE = 128
# Below these, 1 − r² has too few digits: in doubles for the p-value, in doubles for r and its
# interval, and for the p-value even from Moments.
_BLURS_P, _BLURS_R, _BEYOND_MOMENTS = 2.0**-12, 2.0**-40, 2.0**-50


def pearson_matrix(
    table: Table, i: Integers, j: Integers, alone: Callable[[int, int], Association]
) -> Correlations:
    """r for the pairs of columns (i, j). ``alone`` correlates one pair, as a last resort."""
    summarise = partial(_pairwise, table.numbers)
    fold = partial(_in_two_threads, summarise) if len(table.numbers) > _WIDE else None
    sums = table.reduce(Reducer(summarise, Pairwise.merge, fold))
    n, r, cancelled = sums.centred(i, j)
    found = Correlations.in_doubles(n, r)
    blurred = (found.unexplained < _BLURS_R) | _too_near_one(found, _BLURS_P)
    doubtful = np.flatnonzero((cancelled | blurred) & (n >= FEWEST_PAIRS))
    if doubtful.size == 0:
        return found

    moments = table.reduce(
        Reducer(partial(_moments, table.numbers, i[doubtful], j[doubtful]), Moments.merge)
    )
    exact = Correlations.of(moments, solve(moments))
    found.r[doubtful], found.unexplained[doubtful] = exact.r, exact.unexplained
    # A pair past the limits of magnitude is refused when it is correlated alone.
    extreme = is_extreme(abs(moments.limits).max(axis=1)).any(axis=1)
    for pair in doubtful[extreme | _too_near_one(exact, _BEYOND_MOMENTS)]:
        association = alone(i[pair], j[pair])
        found.r[pair], found.unexplained[pair] = association.estimate, association.unexplained
    return found


def _too_near_one(found: Correlations, least: float) -> Booleans:
    """Whether 1 − r² is below ``least``, and the p-value depends on its digits.

    The p-value is about (1 − r²)^(df/2), so with many rows it is 0 as a double in any case.
    """
    near: Booleans = (found.unexplained < least) & ((found.n - 2) / 2 * np.log2(least) > -1100)
    return near


def _pairwise(names: tuple[str, ...], batch: Batch) -> Pairwise:
    sums = pairwise_of(*stack([batch.numbers[name] for name in names]))
    for j in np.flatnonzero(~np.isfinite(sums.products.diagonal()) | np.isinf(sums.origins)):
        refuse_infinity(names[j], batch.numbers[names[j]].floats(), batch)
    return sums


def _in_two_threads(summarise: Callable[[Batch], Pairwise], batches: Iterable[Batch]) -> Pairwise:
    """Wide products use every core as it is, and each batch in hand holds several matrices."""
    return reduce(Pairwise.merge, in_threads(summarise, batches, 2))


def _moments(names: Sequence[str], i: Integers, j: Integers, batch: Batch) -> Moments:
    """A group for each pair."""
    total = Moments.empty(2, len(i))
    for group, pair in enumerate(zip(i, j, strict=True)):
        moments = _complete_moments(*stack([batch.numbers[names[column]] for column in pair]))
        total.take_in(moments, np.array([group]))
    return total


def _complete_moments(high: Floats, low: Floats) -> Moments:
    complete = ~np.isnan(high).any(axis=0)
    moments = moments_of(high.compress(complete, 1), low.compress(complete, 1) if low.size else low)
    assert moments is not None
    return moments
