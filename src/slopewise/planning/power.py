"""Plan a study: power, sample size and the spacing of the x levels."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from slopewise.errors import SlopewiseError
from slopewise.planning.design_arguments import design_of, growth_of, sigma_of
from slopewise.planning.display.study_summary import designs_document
from slopewise.planning.theory import correlation_designs, slope_designs
from slopewise.planning.theory.slope_designs import read_levels
from slopewise.regression.fit import Fit
from slopewise.show.call import recorded
from slopewise.show.result import ResultTable, described, inputs_of
from slopewise.typing import Alternative, Numbers, PathLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

USUAL_POWER = 0.8


def slope_power(
    *,
    slope: float,
    sigma: float | None = None,
    x: Numbers | Fit | None = None,
    n: int | None = None,
    ss_x: float | None = None,
    sd_x: float | None = None,
    null: float = 0,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
) -> float:
    """The chance that the t test rejects β₁ = ``null`` when the true slope is ``slope``.

    That is P(|t| > t(1 − α/2; n − 2)) for a noncentral t with δ = (β₁ − β₁₀)·√SS_X/σ. It assumes
    independent normal errors.

    Parameters
    ----------
    slope
        The true slope: the smallest that would matter.
    sigma
        The standard deviation of y about the line. With a fit as ``x``, it is that fit's s unless
        given.
    x
        The planned level of each row, or a fit whose design to use.
    n, ss_x, sd_x
        In place of ``x``: the number of rows, with their sum of squares or their standard
        deviation.
    null
        The value under the null hypothesis.
    alpha
        The significance level.
    alternative
        ``"greater"`` is the test of a slope above ``null``.

    Returns
    -------
    float
        A probability.

    References
    ----------
    Kutner, Nachtsheim, Neter and Li (2005). *Applied Linear Statistical Models*, 5th edition,
    chapter 2.

    Examples
    --------
    >>> import slopewise as sw
    >>> round(sw.slope_power(slope=1.5, sigma=50, n=25, ss_x=19800), 4)
    0.9812
    """
    design = design_of(x, n, ss_x, sd_x)
    return slope_designs.power_at(design, slope, sigma_of(x, sigma), null, alpha, alternative)


def slope_sample_size(
    *,
    slope: float | None = None,
    sigma: float | None = None,
    x: Numbers | Fit | None = None,
    sd_x: float | None = None,
    power: float | None = None,
    width: float | None = None,
    null: float = 0,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
    level: float = 0.95,
) -> int:
    """The fewest rows that give the test of a slope its power, or its interval a width.

    Parameters
    ----------
    slope, sigma, null, alpha, alternative
        As for ``slope_power``.
    x
        The levels, each to be used equally often; or a fit, whose spread of x is kept.
    sd_x
        In place of ``x``, for SS_X = (n − 1)·sd_x².
    power
        The least power. By default it is 0.8.
    width, level
        In place of ``slope`` and ``power``: the greatest width of the interval at that level, from
        end to end, in a sample whose s equals ``sigma``.

    Returns
    -------
    int
        The number of rows. With levels as ``x``, it is a multiple of their number.

    Examples
    --------
    >>> import slopewise as sw
    >>> sw.slope_sample_size(slope=0.5, sigma=4, x=[0, 5, 10], power=0.9)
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

    Parameters
    ----------
    rho
        The true correlation.
    n
        The number of pairs.
    alpha
        The significance level.
    alternative
        ``"greater"`` is the test of a positive correlation.

    Returns
    -------
    float
        A probability.

    References
    ----------
    Fisher (1915). Frequency distribution of the values of the correlation coefficient in samples
    from an indefinitely large population. *Biometrika* 10.

    Examples
    --------
    >>> import slopewise as sw
    >>> round(sw.correlation_power(rho=0.3, n=84), 4)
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
    """The fewest pairs that give the test of ρ = 0 its power, or Fisher's interval a width.

    Parameters
    ----------
    rho, alpha, alternative
        As for ``correlation_power``.
    power
        The least power. By default it is 0.8.
    width, level
        In place of ``power``: the greatest width of the interval at that level, from end to end, in
        a sample whose r equals ``rho``.

    Returns
    -------
    int
        The number of pairs.

    Examples
    --------
    >>> import slopewise as sw
    >>> sw.correlation_sample_size(rho=0.3), sw.correlation_sample_size(rho=0.3, width=0.2)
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
    designs: Mapping[str, Numbers],
    *,
    slope: float,
    sigma: float,
    null: float = 0,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
) -> ResultTable:
    """Compare candidate designs by their power, and by whether they can reveal a curve.

    Parameters
    ----------
    designs
        By its name, the level of x in each row of each design.
    slope, sigma, null, alpha, alternative
        As for ``slope_power``.

    Returns
    -------
    ResultTable
        ``design n levels std_error power reveals_curvature curvature_std_error tests_lack_of_fit``.
        The errors are those of the slope and of the coefficient of x².

    Examples
    --------
    >>> import slopewise as sw
    >>> designs = {"ends": [0, 0, 0, 10, 10, 10], "even": [0, 2, 4, 6, 8, 10]}
    >>> table = sw.compare_designs(designs, slope=1, sigma=3)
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
    x: Numbers | Mapping[str, Numbers] | Fit | None = None,
    n: int | None = None,
    ss_x: float | None = None,
    rho: float | None = None,
    null: float = 0,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
    ax: "Axes | None" = None,
    path: PathLike | None = None,
) -> "Figure":
    """Draw the power against the true slope or correlation, with the given one marked.

    Parameters
    ----------
    slope, sigma, n, ss_x, null, alpha, alternative
        As for ``slope_power``.
    x
        A design, as for ``slope_power``; or a dict of them, for a curve each.
    rho
        With ``n``, for the curve of ``correlation_power``.
    ax
        Matplotlib axes to draw on. By default a new figure is made.
    path
        A ``.png``, ``.svg`` or ``.pdf`` file to save it to.

    Returns
    -------
    Figure
        The figure that was drawn on.

    Examples
    --------
    >>> import slopewise as sw
    >>> figure = sw.plot_power(slope=1.5, sigma=50, n=25, ss_x=19800)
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
