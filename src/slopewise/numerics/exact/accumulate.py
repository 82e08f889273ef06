"""From rows to Moments, in about 31 digits and at close to the speed of memory.

Each product is cut onto two fixed-point grids and summed in integers. Integer sums are exact in
any order, so the compiler is free to vectorise them, and the result is the same on any machine.
"""

import math

import numpy as np

from slopewise.numerics.arrays import (
    NO_MATRIX,
    NO_VECTOR,
    Columns,
    Floats,
    Integers,
)
from slopewise.numerics.exact import double_double as dd
from slopewise.numerics.exact.moments import (
    LOG_WEIGHTS,
    ROWS,
    SQUARED_WEIGHTS,
    Moments,
    absorb,
    centre,
)
from slopewise.numerics.kernels.primitives import (
    choose,
    column,
    cost_of_each,
    each,
    everywhere,
    from_bits,
    greater,
    highest,
    lowest,
    product_plus,
    to_bits,
    total,
)
from slopewise.numerics.kernels.runner import helper, kernel, uncompiled

# Rows summed at a time: 2^11 integers below 2^51 cannot overflow, and they stay in the cache.
PIECE = 2048

_ABREAST = 2**14  # rows of the groups that are summed side by side
_LINE = 8  # doubles in a cache line
_TILE = 16  # columns that stay in the cache while all the others pass
_MAGNITUDE = 0x7FFFFFFFFFFFFFFF
_EXPONENT, _FRACTION = 0x7FF0000000000000, 0x000FFFFFFFFFFFFF
_SMALLEST_GRID = 2.0**-900


def moments_of(
    high: Columns, low: Floats = NO_MATRIX, weights: Floats = NO_VECTOR
) -> Moments | None:
    """The Moments of ``high + low``, whose rows are the data's columns.

    Gives None if a value is not finite or a weight is not positive: the caller, who knows what
    the rows mean, drops or refuses them. Clean data is thus read only once.
    """
    return moments_of_runs(high, low, weights, np.array([len(high[0])]))


def moments_of_runs(high: Columns, low: Floats, weights: Floats, ends: Integers) -> Moments | None:
    """The same for groups of consecutive rows, of which group g ends before row ``ends[g]``."""
    moments = Moments.empty(len(high), len(ends))
    if len(ends) > 2 and not weights.size:
        sizes = np.diff(ends, prepend=0)
        if sizes.max() <= PIECE and not _accumulate.is_worth_compiling(
            _cost_abreast(high, low, sizes)
        ):
            return moments if _accumulate_abreast(high, low, ends, sizes, moments) else None
    return moments if _accumulate(high, low, weights, ends, *moments) else None


def _cost_abreast(high: Columns, low: Floats, sizes: Integers) -> float:
    calls = int(np.count_nonzero(np.bincount(sizes))) + int(sizes.sum()) // _ABREAST
    return _cost_of_pieces(len(high), int(sizes.sum()), calls, is_plain=not low.size)


def _accumulate_abreast(
    high: Columns, low: Floats, ends: Integers, sizes: Integers, moments: Moments
) -> bool:
    """Uncompiled, groups of one size are summed side by side, by the steps that sum one."""
    for size in np.unique(sizes[sizes > 0]).tolist():
        alike = np.flatnonzero(sizes == size)
        for groups in np.array_split(alike, len(alike) * size // _ABREAST + 1):
            rows = ends[groups] + np.arange(-size, 0)[:, None]
            work = np.empty((2, len(high) + 1, *rows.shape))
            work[0, 0], work[1, 0] = dd.ONE
            piece, peaks = moments.abreast(groups), np.ones((len(high) + 1, len(groups)))
            values, lows = [each[rows] for each in high], low[:, rows] if low.size else low
            with uncompiled():
                if not _summarise(values, lows, NO_VECTOR, 0, size, work, peaks, piece):
                    return False
            moments.put(groups, piece)
    return True


def _cost(high: Columns, low: Floats, weights: Floats, ends: Integers, *_: Floats) -> float:
    rows, is_plain = len(high[0]), not (weights.size or low.size)
    return _cost_of_pieces(len(high), rows, rows // PIECE + len(ends), is_plain=is_plain)


def _cost_of_pieces(columns: int, rows: int, pieces: int, *, is_plain: bool) -> float:
    products = columns * (columns + 3) / 2
    operations = 30 * products + (12 * columns if is_plain else 60 * (columns + 1))
    return pieces * (30 * products + operations * cost_of_each(rows / max(pieces, 1)))


@kernel(_cost, compiling=10.0, borrows="columns")
def _accumulate(
    high: Columns,
    low: Floats,
    weights: Floats,
    ends: Integers,
    sums: Floats,
    limits: Floats,
    tallies: Floats,
    precision: Floats,
) -> bool:
    moments = Moments(sums, limits, tallies, precision)
    piece = Moments(sums[:1].copy(), limits[:1].copy(), tallies[:1].copy(), precision)
    # Each column starts a cache line, so that no vector is loaded from two.
    length = (min(ends[-1] if ends.size else 0, PIECE) // _LINE + 1) * _LINE
    memory = np.empty(2 * (len(high) + 1) * length + _LINE)
    skip = -np.int64(memory.ctypes.data) // 8 % _LINE
    work = memory[skip : skip - _LINE].reshape(2, len(high) + 1, length)
    for row in each(0, work.shape[2]):
        work[0, 0, row], work[1, 0, row] = dd.ONE
    peaks = np.ones(len(high) + 1)
    for g in range(len(ends)):
        for start in range(ends[g - 1] if g else 0, ends[g], PIECE):
            size = min(PIECE, ends[g] - start)
            if not _summarise(high, low, weights, start, size, work, peaks, piece):
                return False
            absorb(moments, g, piece, 0)
    return True


@helper
def _summarise(
    high: Columns,
    low: Floats,
    weights: Floats,
    start: int,
    size: int,
    work: Floats,
    peaks: Floats,
    piece: Moments,
) -> bool:
    """Make ``piece`` the Moments of these rows, unless one of them cannot be summed."""
    weighted, has_low, anchor = weights.size > 0, low.size > 0, 0
    piece.tallies[0, ROWS] = piece.tallies[0, SQUARED_WEIGHTS] = size
    if weighted:
        least, greatest = _load(weights[start:], work[0, 0, :size])
        if not 0 < least <= greatest < math.inf:
            return False
        # The heaviest row is the one nearest to the weighted mean, in the worst case.
        anchor, peaks[0] = int(work[0, 0, :size].argmax()), math.sqrt(greatest)
        _weigh(work, size, piece.tallies)
    for j in range(1, len(high) + 1):
        least, greatest = _load(column(high, j - 1, start), work[0, j, :size])
        if not everywhere((-math.inf < least) & (greatest < math.inf)):
            return False
        piece.limits[0, 0, j - 1], piece.limits[0, 1, j - 1] = least, greatest
        if has_low:
            _load(low[j - 1, start:], work[1, j, :size])
        if weighted or has_low:
            # Times 1, so that those of groups side by side are copies, and outlast the shift.
            origin = (1.0 * work[0, j, anchor], 1.0 * work[1, j, anchor] if has_low else 0.0)
            peaks[j] = _shift_and_weigh(work, j, size, origin, has_low)
        else:
            origin = (_exact_origin(least, greatest), 0.0)
            peaks[j] = greater(greatest - origin[0], origin[0] - least)
            _shift(work[0, j, :size], origin[0])
        dd.put(piece.sums, 0, j, 0, origin)
    _multiply(work, size, peaks, weighted, has_low, piece.sums)
    centre(piece.sums, 0)
    return True


@helper
def _load(values: Floats, loaded: Floats) -> tuple[float, float]:
    """Copy values, and give the least and the greatest, one of which is NaN if any value is."""
    least, greatest = _MAGNITUDE, -_MAGNITUDE
    for row in each(0, len(loaded)):
        value = loaded[row] = values[row]
        key = _in_order(to_bits(value))
        least, greatest = lowest(least, key, row), highest(greatest, key, row)
    return from_bits(_in_order(least)), from_bits(_in_order(greatest))


@helper
def _shift(values: Floats, origin: float) -> None:
    if not everywhere(origin == 0):
        for row in each(0, len(values)):
            values[row] -= origin


@helper
def _multiply(
    work: Floats, size: int, peaks: Floats, weighted: bool, has_low: bool, sums: Floats
) -> None:
    """Store the inner product of each pair of columns."""
    dd.put(sums, 0, 0, 0, (float(size), 0.0))
    for first in range(0 if weighted else 1, len(peaks), _TILE):
        last = min(first + _TILE, len(peaks))
        for i in range(last):
            for j in range(max(i, first), last):
                product = _dot(work, i, j, size, peaks[i] * peaks[j], not (weighted or has_low))
                dd.put(sums, 0, i, j, product)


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
    origin: float = choose((greatest <= 2 * least) | (least >= 2 * greatest), least, 0.0)
    return origin


@helper
def _weigh(work: Floats, size: int, tallies: Floats) -> None:
    """Turn the weights, in the constant's column, into their roots, and tally them.

    The next column serves as scratch.
    """
    roots, root_lows, squares, fractions = work[0, 0, :size], work[1, 0], work[0, 1], work[1, 1]
    exponents = 0
    for row in each(0, size):
        squares[row] = roots[row] * roots[row]
        roots[row], root_lows[row] = dd.square_root((roots[row], 0.0))
    for row in each(0, size):
        bits = to_bits(roots[row])
        exponents += total((bits >> 52) - 1023, row)
        fractions[row] = from_bits(bits & _FRACTION | to_bits(1.0))
    # Folding in half fixes the order. It stops while a product of fractions cannot yet overflow.
    while size > 4:
        half, size = size // 2, size - size // 2
        later_squares, later_fractions = squares[size:], fractions[size:]
        for row in each(0, half):
            squares[row] += later_squares[row]
            fractions[row] *= later_fractions[row]
    sum_of_squares, log_roots = 0.0, exponents * math.log(2.0)
    for row in range(size):
        sum_of_squares += squares[row]
        log_roots += math.log(fractions[row])
    tallies[0, SQUARED_WEIGHTS], tallies[0, LOG_WEIGHTS] = sum_of_squares, 2 * log_roots


@helper
def _shift_and_weigh(work: Floats, j: int, size: int, origin: dd.Pair, has_low: bool) -> float:
    """Make column j √w·(value − origin) in double-double, and give its largest magnitude."""
    roots, root_lows, high, low, peak = work[0, 0], work[1, 0], work[0, j], work[1, j], 0
    for row in each(0, size):
        shifted = dd.subtract((high[row], low[row] if has_low else 0.0), origin)
        value = dd.multiply(shifted, (roots[row], root_lows[row]))
        high[row], low[row] = value
        peak = highest(peak, to_bits(value[0]) & _MAGNITUDE, row)
    return from_bits(peak)


@helper
def _dot(work: Floats, i: int, j: int, size: int, peak: float, plain: bool) -> dd.Pair:
    """The inner product of columns i and j, to within 2^-102 of ``peak`` for each term.

    Adding 3·bound to a number within ±bound rounds it to a multiple of bound·2^-51, and leaves
    that multiple in the low bits of the sum. What the coarse grid loses goes onto the fine one.
    """
    bound = greater(2.0 * from_bits(to_bits(peak) & _EXPONENT), _SMALLEST_GRID)
    coarse_grid = 3.0 * bound
    fine_grid = coarse_grid * 2.0**-51
    a, b, a_low, b_low = work[0, i], work[0, j], work[1, i], work[1, j]
    coarse_sum, fine_sum = -size * to_bits(coarse_grid), -size * to_bits(fine_grid)
    for row in each(0, size):
        if plain and i == 0:
            coarse = coarse_grid + b[row]
            rest = b[row] + (coarse_grid - coarse)
        else:
            coarse = coarse_grid + a[row] * b[row]
            rest = product_plus(a[row], b[row], coarse_grid - coarse)
        if not plain:
            rest += a[row] * b_low[row] + a_low[row] * b[row]
        coarse_sum += total(to_bits(coarse), row)
        fine_sum += total(to_bits(fine_grid + rest), row)
    steps = dd.add(dd.scaled(dd.from_integer(coarse_sum), 2.0**51), dd.from_integer(fine_sum))
    return dd.scaled(steps, bound * 2.0**-102)
