"""A line from the summary figures that an exercise or a paper gives."""

from collections.abc import Mapping
from fractions import Fraction

from slopewise.errors import OptionError, listed, require_count, require_finite
from slopewise.numerics.exact.limits import LARGEST, SMALLEST
from slopewise.numerics.exact.moments import Moments
from slopewise.numerics.exact.solve import solve
from slopewise.regression.model.least_squares import require_enough_rows
from slopewise.regression.model.model import Model
from slopewise.spec.spec import plain_spec

_CENTRED = ("mean_x", "mean_y", "ss_x", "ss_y", "scp_xy")
_RAW = ("sum_x", "sum_y", "sum_xx", "sum_yy", "sum_xy")
_SPREADS = ("mean_x", "mean_y", "sd_x", "sd_y", "r")

# How far above 1 the rounding of figures held as doubles can put r².
_SLACK = Fraction(1, 2**49)


def model_from_figures(n: int, figures: Mapping[str, float]) -> Model:
    require_count("n", n)
    for name, value in figures.items():
        require_finite(name, value)
    # Figures are typed in decimals: 0.1 means a tenth, not the double nearest to it.
    exact = {name: Fraction(str(value)) for name, value in figures.items()}
    mean_x, mean_y, ss_x, ss_y, scp_xy = _centred(int(n), exact)
    _require_possible(ss_x, ss_y, scp_xy)

    means, products = (mean_x, mean_y), (ss_x, scp_xy, ss_y)
    squares = (mean_x**2, mean_y**2, ss_x, ss_y)
    if n > LARGEST or any(size > LARGEST**2 or 0 < size < SMALLEST**2 for size in squares):
        raise OptionError(
            f"The figures are beyond the limits of magnitude, {SMALLEST:g} to {LARGEST:g}. "
            "Give them in other units."
        )
    moments = Moments.of_figures(int(n), means, products)
    require_enough_rows(moments, 2)
    return Model(plain_spec(("x",), "y"), moments, solve(moments))


def _centred(n: int, given: Mapping[str, Fraction]) -> list[Fraction]:
    if given.keys() == set(_CENTRED):
        return [given[name] for name in _CENTRED]
    if given.keys() == set(_RAW):
        x, y, xx, yy, xy = (given[name] for name in _RAW)
        return [x / n, y / n, xx - x * x / n, yy - y * y / n, xy - x * y / n]
    if given.keys() == set(_SPREADS):
        mean_x, mean_y, sd_x, sd_y, r = (given[name] for name in _SPREADS)
        if sd_x < 0 or sd_y < 0 or abs(r) > 1:
            raise OptionError(
                "These figures are impossible: sd_x and sd_y cannot be negative, "
                "and r must lie between -1 and 1."
            )
        return [mean_x, mean_y, *((n - 1) * v for v in (sd_x**2, sd_y**2, r * sd_x * sd_y))]
    sets = "; or ".join(", ".join(names) for names in (_CENTRED, _RAW, _SPREADS))
    wholes = [names for names in (_CENTRED, _RAW, _SPREADS) if given.keys() <= set(names)]
    lacking = [name for name in wholes[0] if name not in given] if len(wholes) == 1 else []
    opening = f"The figures lack {listed(lacking)}. " if lacking else ""
    raise OptionError(f"{opening}Give n and exactly one whole set of figures: {sets}.")


def _require_possible(ss_x: Fraction, ss_y: Fraction, scp_xy: Fraction) -> None:
    remedy = "Check them for a slip, or give more digits."
    for name, value in (("ss_x", ss_x), ("ss_y", ss_y)):
        if value < 0:
            raise OptionError(
                f"These figures are impossible: the sum of squares {name} is negative "
                f"({float(value):g}). {remedy}"
            )
    if ss_x == 0:
        raise OptionError(f"ss_x is 0, so x is constant and has no slope. {remedy}")
    if scp_xy**2 > ss_x * ss_y * (1 + _SLACK):
        raise OptionError(
            "These figures are impossible: scp_xy² exceeds ss_x·ss_y, "
            f"which would put r outside -1 to 1. {remedy}"
        )
