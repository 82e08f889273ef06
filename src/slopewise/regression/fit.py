"""Fit a model, to rows or to summary figures."""

from typing import Any

from slopewise.errors import OptionError
from slopewise.regression.fit_calibration import Calibration
from slopewise.regression.fit_diagnostics import Diagnostics
from slopewise.regression.fit_display import Display
from slopewise.regression.fit_estimates import Estimates
from slopewise.regression.fit_predictions import Predictions
from slopewise.regression.model.least_squares import least_squares
from slopewise.regression.model.model import StdErrors
from slopewise.regression.model.robust import with_std_errors
from slopewise.regression.model.summary_figures import model_from_figures
from slopewise.spec.specify import specify


class Fit(Estimates, Predictions, Calibration, Diagnostics, Display):
    """A fitted linear model. Print it for the summary."""

    __slots__ = ()


def fit(
    data: Any = None,
    formula: str | None = None,
    *,
    y: Any = None,
    x: Any = None,
    weights: Any = None,
    intercept: bool = True,
    degree: int = 1,
    std_errors: StdErrors = "classical",
    lags: int | None = None,
) -> Fit:
    """Fit Y = β₀ + β₁X + ε by least squares, for independent normal errors of constant variance.

    Parameters
    ----------
    data
        A path, a glob, a data frame, a dict of columns, or what ``read`` returns.
    formula
        Such as ``"log(y) ~ x + I(x**2) + C(group)"``, in place of ``y`` and ``x``.
    y, x
        With ``data``, names of columns; without it, the values. ``x`` may be several columns,
        or none to fit the mean alone. Rows with a missing value are dropped and counted.
    weights
        1/variance of each row: a column's name, values, or a rule such as ``inverse_x(power=2)``.
    intercept
        False forces the line through the origin.
    degree
        The degree of a polynomial in the one predictor.
    std_errors
        ``"hc3"`` allows for unequal variance, and ``"hac"`` also for correlated neighbours.
    lags
        How many neighbours ``"hac"`` allows for: by default ⌊4(n/100)^(2/9)⌋.

    Examples
    --------
    >>> import slopewise as sw
    >>> trees = sw.fit(sw.example("trees"), y="Girth", x="Volume")
    >>> round(trees.slope.estimate, 4), [round(end, 4) for end in trees.slope.interval()]
    (0.1846, [0.1662, 0.2031])
    """
    if intercept not in (True, False):
        raise OptionError(f"intercept must be True or False, not {intercept!r}.")
    intercept = bool(intercept)
    if formula is None:
        dataset = specify(data, y=y, x=x, weights=weights, intercept=intercept, degree=degree)
    elif y is None and x is None:
        from slopewise.spec.formulas.build import specify_formula

        dataset = specify_formula(
            data, formula, weights=weights, intercept=intercept, degree=degree
        )
    else:
        raise OptionError("Give a formula, or else y and x, but not both.")
    return Fit(with_std_errors(least_squares(dataset), std_errors, lags))


def fit_summary(
    *,
    n: int,
    mean_x: float | None = None,
    mean_y: float | None = None,
    ss_x: float | None = None,
    ss_y: float | None = None,
    scp_xy: float | None = None,
    sd_x: float | None = None,
    sd_y: float | None = None,
    r: float | None = None,
    sum_x: float | None = None,
    sum_y: float | None = None,
    sum_xx: float | None = None,
    sum_yy: float | None = None,
    sum_xy: float | None = None,
) -> Fit:
    """Fit a line to summary figures. Give ``n`` and one of three sets:

    - the means, with the sums of squares and products about them: ``ss_x``, ``ss_y``, ``scp_xy``;
    - the means, with ``sd_x``, ``sd_y`` (divisor n − 1) and ``r``;
    - the raw sums ΣX, ΣY, ΣX², ΣY² and ΣXY: ``sum_x`` to ``sum_xy``.

    >>> fit_summary(n=10, mean_x=1, mean_y=14.2, ss_x=10, ss_y=177.6, scp_xy=40).mse
    2.2
    """
    figures = {name: value for name, value in locals().items() if name != "n" and value is not None}
    return Fit(model_from_figures(n, figures))
