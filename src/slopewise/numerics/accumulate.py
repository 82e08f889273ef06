"""From rows to Moments, in about 31 digits and at close to the speed of memory.

Each product is cut onto two fixed-point grids and summed in integers. Integer sums are exact in
any order, so the compiler is free to vectorise them and the result stays the same on any machine.
"""

import math

import numpy as np

from slopewise.numerics import double_double as dd
from slopewise.numerics.arrays import NO_MATRIX, NO_VECTOR, Floats
from slopewise.numerics.moments import LOG_WEIGHTS, ROWS, SQUARED_WEIGHTS, Moments, absorb, centre
from slopewise.numerics.primitives import from_bits, product_plus, to_bits
from slopewise.numerics.runner import helper, kernel

# Rows summed at a time: 2^11 integers below 2^51 cannot overflow, and they stay in the cache.
PIECE = 2048

_MAGNITUDE = 0x7FFFFFFFFFFFFFFF
_EXPONENT = 0x7FF0000000000000
_SMALLEST_GRID = 2.0**-900


def moments_of(
    high: Floats, low: Floats = NO_MATRIX, weights: Floats = NO_VECTOR
) -> Moments | None:
    """The Moments of ``high + low``, whose rows are the data's columns.

    Gives None if a value is not finite or a weight is not positive: the caller, who knows what
    the rows mean, drops or refuses them. Clean data is thus read only once.
    """
    total = Moments.empty(len(high))
    return total if _accumulate(high, low, weights, *total) else None


@kernel(lambda high, *_: 2 * (len(high) + 2) * (high.size + 20 * len(high)))
def _accumulate(
    high: Floats, low: Floats, weights: Floats, sums: Floats, limits: Floats, tallies: Floats
) -> bool:
    columns, rows = high.shape
    weighted = weights.size > 0
    plain = not weighted and low.size == 0
    total = Moments(sums, limits, tallies)
    piece = Moments(sums.copy(), limits.copy(), tallies.copy())
    work = np.empty((2, columns + 1, min(rows, PIECE)))
    peaks = np.ones(columns + 1)
    for start in range(0, rows, PIECE):
        stop = min(start + PIECE, rows)
        size = stop - start
        piece.tallies[0, ROWS] = piece.tallies[0, SQUARED_WEIGHTS] = size
        anchor = start
        if weighted:
            least, greatest = _extremes(weights[start:stop])
            if not 0 < least <= greatest < math.inf:
                return False
            anchor += _weigh(weights[start:stop], greatest, work, piece.tallies)
            peaks[0] = math.sqrt(greatest)
        elif start == 0:
            for row in range(size):
                work[0, 0, row], work[1, 0, row] = dd.ONE

        for j in range(columns):
            values = high[j, start:stop]
            least, greatest = _extremes(values)
            if not -math.inf < least <= greatest < math.inf:
                return False
            piece.limits[0, 0, j], piece.limits[0, 1, j] = least, greatest
            if plain:
                origin = (_exact_origin(least, greatest), 0.0)
                peaks[j + 1] = max(greatest - origin[0], origin[0] - least)
                _shift(values, origin[0], work[0, j + 1])
            else:
                # The heaviest row is the one nearest to the weighted mean, in the worst case.
                origin = (high[j, anchor], low[j, anchor] if low.size else 0.0)
                lows = low[j, start:stop] if low.size else values[:0]
                peaks[j + 1] = _shift_and_weigh(values, lows, origin, work, j + 1)
            dd.put(piece.sums, 0, j + 1, 0, origin)

        for i in range(columns + 1):
            for j in range(i, columns + 1):
                if j == 0 and not weighted:
                    product = (float(size), 0.0)
                else:
                    product = _dot(work, i, j, size, peaks[i] * peaks[j], plain)
                dd.put(piece.sums, 0, i, j, product)
        centre(piece.sums, 0)
        absorb(total, 0, piece, 0)
    return True


@helper
def _extremes(values: Floats) -> tuple[float, float]:
    """The least and the greatest value, one of which is NaN if any value is."""
    least, greatest = _MAGNITUDE, -_MAGNITUDE
    for row in range(len(values)):
        key = _in_order(to_bits(values[row]))
        least, greatest = min(least, key), max(greatest, key)
    return from_bits(_in_order(least)), from_bits(_in_order(greatest))


@helper
def _in_order(bits: int) -> int:
    """Map a double's bits to an integer that sorts as the double does, and back."""
    return bits ^ ((bits >> 63) & _MAGNITUDE)


@helper
def _exact_origin(least: float, greatest: float) -> float:
    """An origin that can be subtracted without rounding.

    Values within a factor of 2 of each other subtract exactly (Sterbenz's lemma). Any others
    are spread so widely that they have no offset to remove.
    """
    return least if greatest <= 2 * least or least >= 2 * greatest else 0.0


@helper
def _shift(values: Floats, origin: float, shifted: Floats) -> None:
    for row in range(len(values)):
        shifted[row] = values[row] - origin


@helper
def _weigh(weights: Floats, greatest: float, work: Floats, tallies: Floats) -> int:
    """Make √w the constant column, tally the weights, and find the heaviest row."""
    root_high, root_low = work[0, 0], work[1, 0]
    for row in range(len(weights)):
        root_high[row], root_low[row] = dd.square_root((weights[row], 0.0))
    heaviest, squares, logs, product = 0, 0.0, 0.0, 1.0
    for row in range(len(weights)):
        weight = weights[row]
        heaviest = row if weight == greatest else heaviest
        squares += weight * weight
        if not 1e-50 < product < 1e50:  # one logarithm serves many rows
            logs, product = logs + math.log(max(product, 5e-324)), 1.0
        product *= weight
    tallies[0, SQUARED_WEIGHTS] = squares
    tallies[0, LOG_WEIGHTS] = logs + math.log(max(product, 5e-324))
    return heaviest


@helper
def _shift_and_weigh(high: Floats, low: Floats, origin: dd.Pair, work: Floats, j: int) -> float:
    """Store √w·(value − origin) as column j of ``work``, and give its largest magnitude."""
    root_high, root_low, out_high, out_low = work[0, 0], work[1, 0], work[0, j], work[1, j]
    has_low, peak = len(low) > 0, 0
    for row in range(len(high)):
        shifted = dd.subtract((high[row], low[row] if has_low else 0.0), origin)
        value = dd.multiply(shifted, (root_high[row], root_low[row]))
        out_high[row], out_low[row] = value
        peak = max(peak, to_bits(value[0]) & _MAGNITUDE)
    return from_bits(peak)


@helper
def _dot(work: Floats, i: int, j: int, size: int, peak: float, plain: bool) -> dd.Pair:
    """The inner product of columns i and j, to within 2^-102 of ``peak`` for each term.

    Adding 3·bound to a number within ±bound rounds it to a multiple of bound·2^-51, and leaves
    that multiple in the low bits of the sum. What the coarse grid loses goes onto the fine one.
    """
    bound = max(2.0 * from_bits(to_bits(peak) & _EXPONENT), _SMALLEST_GRID)
    coarse_grid = 3.0 * bound
    fine_grid = coarse_grid * 2.0**-51
    coarse_zero, fine_zero = to_bits(coarse_grid), to_bits(fine_grid)
    a, b, a_low, b_low = work[0, i], work[0, j], work[1, i], work[1, j]
    coarse_sum = fine_sum = 0
    for row in range(size):
        coarse = coarse_grid + a[row] * b[row]
        rest = product_plus(a[row], b[row], coarse_grid - coarse)
        if not plain:
            rest += a[row] * b_low[row] + a_low[row] * b[row]
        coarse_sum += to_bits(coarse) - coarse_zero
        fine_sum += to_bits(fine_grid + rest) - fine_zero
    steps = dd.add(
        dd.multiply(dd.from_integer(coarse_sum), (2.0**51, 0.0)), dd.from_integer(fine_sum)
    )
    return dd.multiply(steps, (bound * 2.0**-102, 0.0))
