"""Plan a study: power, sample size and the spacing of the x levels."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from slopewise.errors import SlopewiseError
from slopewise.planning.design_arguments import design_of, growth_of, sigma_of
from slopewise.planning.display.study_summary import designs_document
from slopewise.planning.theory import correlation_designs, slope_designs
from slopewise.planning.theory.slope_designs import read_levels
from slopewise.show.call import recorded
from slopewise.show.result import ResultTable, described, inputs_of
from slopewise.typing import Alternative, PathLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

USUAL_POWER = 0.8


def slope_power(
    *,
    slope: float,
    sigma: float | None = None,
    x: Any = None,
    n: int | None = None,
    ss_x: float | None = None,
    sd_x: float | None = None,
    null: float = 0,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
) -> float:
    """The chance that the t test rejects β₁ = ``null`` when the true slope is ``slope``.

    That is P(|t*| > t(1 − α/2; n − 2)) for a noncentral t with δ = (β₁ − β₁₀)·√SS_X/σ.
    It assumes independent normal errors of standard deviation ``sigma``.

    The design is ``x``, the planned level of each row; or ``n`` with ``ss_x`` or ``sd_x``. ``x``
    may also be a fit, whose design is used, and whose s stands in for a missing ``sigma``.

    >>> round(slope_power(slope=1.5, sigma=50, n=25, ss_x=19800), 4)
    0.9812
    """
    design = design_of(x, n, ss_x, sd_x)
    return slope_designs.power_at(design, slope, sigma_of(x, sigma), null, alpha, alternative)


def slope_sample_size(
    *,
    slope: float | None = None,
    sigma: float | None = None,
    x: Any = None,
    sd_x: float | None = None,
    power: float | None = None,
    width: float | None = None,
    null: float = 0,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
    level: float = 0.95,
) -> int:
    """The fewest rows that give the test of a slope its ``power``, 0.8 by default.

    With ``width`` in place of ``slope`` and ``power``, the fewest for which the interval at
    ``level`` is no wider than that from end to end, in a sample whose s equals ``sigma``.

    ``x`` is the levels, each to be used equally often, so that the result is a multiple of their
    number; or a fit, whose spread of x is kept. Or give ``sd_x``, for SS_X = (n − 1)·sd_x².

    >>> slope_sample_size(slope=0.5, sigma=4, x=[0, 5, 10], power=0.9)
    45
    """
    rows, sigma = growth_of(x, sd_x), sigma_of(x, sigma)
    if width is not None and slope is None and power is None:
        return rows.size_for_width(width, sigma, level)
    if width is not None or slope is None:
        raise SlopewiseError("Give the slope to detect, with its power; or else a width alone.")
    power = USUAL_POWER if power is None else power
    return rows.size_for_power(power, slope, sigma, null, alpha, alternative)


def correlation_power(
    *, rho: float, n: int, alpha: float = 0.05, alternative: Alternative = "two-sided"
) -> float:
    """The chance that the t test of Pearson's r rejects ρ = 0 when the truth is ``rho``.

    It is exact for n independent pairs from a bivariate normal population.

    >>> round(correlation_power(rho=0.3, n=84), 4)
    0.8003
    """
    return correlation_designs.power_at(rho, n, alpha, alternative)


def correlation_sample_size(
    *,
    rho: float,
    power: float | None = None,
    width: float | None = None,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
    level: float = 0.95,
) -> int:
    """The fewest pairs that give the test of ρ = 0 its ``power``, 0.8 by default.

    With ``width``, the fewest for which Fisher's interval at ``level`` is no wider than that from
    end to end, in a sample whose r equals ``rho``.

    >>> correlation_sample_size(rho=0.3), correlation_sample_size(rho=0.3, width=0.2)
    (84, 320)
    """
    if width is None:
        power = USUAL_POWER if power is None else power
        return correlation_designs.size_for_power(power, rho, alpha, alternative)
    if power is not None:
        raise SlopewiseError("Give power or width, not both.")
    return correlation_designs.size_for_width(width, rho, level)


@recorded
def compare_designs(
    designs: Mapping[str, Any],
    *,
    slope: float,
    sigma: float,
    null: float = 0,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
) -> ResultTable:
    """A row for each candidate design, given as its name and the x level of each of its rows.

    ``std_error`` is σ(b₁) = σ/√SS_X, and ``power`` is that of ``slope_power``. It takes three
    levels to reveal curvature, and ``curvature_std_error`` is then that of the coefficient of x².
    The lack-of-fit test also needs a repeated level.

    >>> designs = {"ends": [0, 0, 0, 10, 10, 10], "even": [0, 2, 4, 6, 8, 10]}
    >>> table = compare_designs(designs, slope=1, sigma=3)
    >>> table["power"].round(2).to_list(), table["reveals_curvature"].to_list()
    ([0.86, 0.56], [False, True])
    """
    if not (isinstance(designs, Mapping) and designs):
        raise SlopewiseError("designs must be a dict of names and their levels of x.")
    levels = {str(name): read_levels(x) for name, x in designs.items()}
    table = slope_designs.design_table(levels, slope, sigma, null, alpha, alternative)
    return described(
        table, partial(designs_document, slope=slope, alpha=alpha, alternative=alternative)
    )


def plot_power(
    *,
    slope: float | None = None,
    sigma: float | None = None,
    x: Any = None,
    n: int | None = None,
    ss_x: float | None = None,
    rho: float | None = None,
    null: float = 0,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
    ax: "Axes | None" = None,
    path: PathLike | None = None,
) -> "Figure":
    """The power against the true slope, with ``slope`` marked. The arguments are ``slope_power``'s.

    ``x`` may also be a dict of designs, for a curve each. With ``rho`` and ``n`` in place of
    a design, the curve is that of ``correlation_power``.

    >>> figure = plot_power(slope=1.5, sigma=50, n=25, ss_x=19800)
    """
    from slopewise.planning.display.curve_plot import power_plot
    from slopewise.show.plots.canvas import drawn

    if rho is None:
        named = x if isinstance(x, Mapping) and x else {"": x}
        designs = {str(name): design_of(levels, n, ss_x) for name, levels in named.items()}
        curves = slope_designs.curves(designs, slope, sigma_of(x, sigma), null, alpha, alternative)
    elif n is not None and all(given is None for given in (slope, sigma, x, ss_x)) and null == 0:
        curves = correlation_designs.curves(rho, n, alpha, alternative)
    else:
        raise SlopewiseError("With rho, give n and none of slope, sigma, x, ss_x and null.")
    return drawn(lambda: power_plot(curves, alpha, alternative, ax), ax, path, inputs_of(x))
