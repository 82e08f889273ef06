"""Read the arguments that say what a study's design and its σ are."""

from typing import Any

from slopewise.errors import SlopewiseError, require_count
from slopewise.planning.theory import slope_designs
from slopewise.planning.theory.slope_designs import Design, Growth, read_levels
from slopewise.regression.fit import Fit


def design_of(x: Any, n: int | None, ss_x: float | None, sd_x: float | None = None) -> Design:
    if sd_x is not None:
        if n is None or x is not None or ss_x is not None:
            raise SlopewiseError("With sd_x, give n and neither x nor ss_x.")
        require_count("n", n, least=3)
        return Growth.of_spread(sd_x).at(n)
    if x is None and n is not None and ss_x is not None:
        return slope_designs.design_of_figures(n, ss_x)
    if x is None or n is not None or ss_x is not None:
        raise SlopewiseError("Give the design as x, the level of each row, or else as n and ss_x.")
    if isinstance(x, Design):
        return x
    if isinstance(x, Fit):
        return slope_designs.design_of_model(x._model)
    return slope_designs.design_of_levels(read_levels(x))


def growth_of(x: Any, sd_x: float | None) -> Growth:
    if (x is None) == (sd_x is None):
        raise SlopewiseError("Give the spread of the design as x, its levels, or else as sd_x.")
    if sd_x is not None:
        return Growth.of_spread(sd_x)
    once = design_of(x, None, None)
    return Growth(once, step=1 if isinstance(x, Fit) else once.n)


def sigma_of(x: Any, sigma: float | None) -> float:
    if sigma is not None:
        return sigma
    if not isinstance(x, Fit) or x._model.is_perfect:
        raise SlopewiseError("Give sigma, the standard deviation of y about the line.")
    return x._model.sigma
