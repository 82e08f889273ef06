"""The ways to a Fit: from rows, from summary figures or from a saved file. And comparing two."""

from pathlib import Path

from slopewise.errors import SlopewiseError
from slopewise.regression.display.comparisons import formula_of
from slopewise.regression.estimates.nested import compare_models
from slopewise.regression.fit import Fit
from slopewise.regression.model.covariance.robust import with_std_errors
from slopewise.regression.model.residuals import FittedRows
from slopewise.regression.model.stored_model import read_model
from slopewise.regression.model.summary_figures import model_from_figures
from slopewise.regression.results import Comparison, comparison_of
from slopewise.show.call import recorded
from slopewise.sources.streams.without import WithoutRows
from slopewise.spec.changes.leaving_out import without_rows
from slopewise.spec.modelling import specify_model
from slopewise.spec.spec import require_distinct_response
from slopewise.spec.weights import InverseX
from slopewise.typing import IntoColumn, IntoColumns, IntoSource, PathLike, StdErrors


@recorded
def fit(
    data: IntoSource | None = None,
    formula: str | None = None,
    *,
    y: IntoColumn | None = None,
    x: IntoColumns | None = None,
    weights: IntoColumn | InverseX | None = None,
    intercept: bool = True,
    degree: int = 1,
    std_errors: StdErrors = "classical",
    lags: int | None = None,
    cluster: IntoColumn | None = None,
    absorb: IntoColumn | None = None,
) -> Fit:
    """Fit Y = β₀ + β₁X + ε by least squares, for independent normal errors of constant variance.

    Parameters
    ----------
    data
        A path, a pattern, a data frame, a dict of columns, or what ``read`` returns.
    formula
        Such as ``"log(y) ~ x + I(x**2) + C(group)"``, in place of ``y`` and ``x``.
    y, x
        With ``data``, names of columns; without it, the values. ``x`` may be several columns, or
        none to fit the mean alone. One that has no number and no date is a category. Rows with a
        missing value are dropped and counted.
    weights
        1/variance of each row: a column's name, values, or a rule such as ``inverse_x(power=2)``.
    intercept
        False forces the line through the origin.
    degree
        The degree of a polynomial in the one predictor.
    std_errors
        ``"hc3"`` and Stata's ``"hc1"`` allow for unequal variance, and ``"hac"`` also for the
        correlated neighbours of a series in time.
    lags
        With ``"hac"``, plain Newey-West errors over so many neighbours, in place of prewhitening.
    cluster
        A column's name, or values, that names sets of rows whose errors may be correlated. The
        errors are the cluster jackknife's, or Stata's with ``"hc1"``, on one df less than the sets.
    absorb
        A column's name, or values, with any number of levels. Each has an intercept of its own,
        which is not reported.

    Returns
    -------
    Fit
        The fitted model. Print it for the summary, with its checks.

    References
    ----------
    Kutner, Nachtsheim, Neter and Li (2005). *Applied Linear Statistical Models*, 5th edition,
    chapters 1 to 8.

    MacKinnon and White (1985). Some heteroskedasticity-consistent covariance matrix estimators with
    improved finite sample properties. *Journal of Econometrics* 29.

    Newey and West (1987). A simple, positive semi-definite, heteroskedasticity and autocorrelation
    consistent covariance matrix. *Econometrica* 55.

    Andrews and Monahan (1992). An improved heteroskedasticity and autocorrelation consistent
    covariance matrix estimator. *Econometrica* 60.

    MacKinnon, Nielsen and Webb (2023). Fast and reliable jackknife and bootstrap methods for
    cluster-robust inference. *Journal of Applied Econometrics* 38.

    Examples
    --------
    >>> import slopewise as sw
    >>> trees = sw.fit(sw.example("trees"), y="Girth", x="Volume")
    >>> round(trees.slope.estimate, 4), [round(end, 4) for end in trees.slope.interval()]
    (0.1846, [0.1662, 0.2031])
    """
    labels = {} if cluster is None else {"cluster": cluster}
    if absorb is not None:
        labels["absorb"] = absorb
    # Rows are left out of the dataset, and not of the source, so that the rest keep their numbers.
    data, left_out = (data.whole, data.rows) if isinstance(data, WithoutRows) else (data, ())
    dataset = specify_model(
        data, formula, y=y, x=x, weights=weights, intercept=intercept, degree=degree, **labels
    )
    require_distinct_response(dataset.spec)
    dataset = without_rows(dataset, left_out) if left_out else dataset
    return Fit(with_std_errors(FittedRows.of(dataset), std_errors, lags).model, dataset)


@recorded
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
    """Fit a line to the summary figures that an exercise or a paper gives.

    Give ``n`` and one of three sets: the means with ``ss_x``, ``ss_y`` and ``scp_xy``; the means
    with ``sd_x``, ``sd_y`` and ``r``; or the five raw sums.

    Parameters
    ----------
    n
        The number of pairs.
    mean_x, mean_y
        X̄ and Ȳ.
    ss_x, ss_y, scp_xy
        The sums of squares and of products about the means, also written Sxx, Syy and Sxy.
    sd_x, sd_y, r
        The standard deviations, with the divisor n − 1, and the correlation.
    sum_x, sum_y, sum_xx, sum_yy, sum_xy
        ΣX, ΣY, ΣX², ΣY² and ΣXY.

    Returns
    -------
    Fit
        A fit that gives all that needs no rows. Its columns are called ``x`` and ``y``.

    Examples
    --------
    >>> import slopewise as sw
    >>> sw.fit_summary(n=10, mean_x=1, mean_y=14.2, ss_x=10, ss_y=177.6, scp_xy=40).mse
    2.2
    """
    figures = {name: value for name, value in locals().items() if name != "n" and value is not None}
    return Fit(model_from_figures(n, figures), None)


@recorded
def compare(reduced: Fit, full: Fit) -> Comparison:
    """The general linear test: F = [(SSE_R − SSE_F)/(df_R − df_F)] / [SSE_F/df_F].

    The reduced model must be a special case of the full one, with the same rows, response and
    weights. That is checked on the rows themselves, not by the names of the terms.

    Parameters
    ----------
    reduced
        The special case.
    full
        The model that it is tested against.

    Returns
    -------
    Comparison
        The F test, with both error sums of squares.

    References
    ----------
    Kutner, Nachtsheim, Neter and Li (2005). *Applied Linear Statistical Models*, 5th edition,
    chapters 2 and 7.

    Examples
    --------
    >>> import slopewise as sw
    >>> line = sw.fit(sw.example("trees"), y="Girth", x="Volume")
    >>> parabola = sw.fit(sw.example("trees"), y="Girth", x="Volume", degree=2)
    >>> round(sw.compare(line, parabola).statistic, 2)
    12.95
    """
    if not (isinstance(reduced, Fit) and isinstance(full, Fit)):
        raise SlopewiseError("compare takes two results of sw.fit: the reduced one, then the full.")
    test = compare_models(*(each._rows("comparing two fits") for each in (reduced, full)))
    return comparison_of(test, formula_of(reduced._model.spec), formula_of(full._model.spec))


@recorded
def load(path: PathLike) -> Fit:
    """Open a fit that ``Fit.save`` wrote. It gives the same bits for all that needs no rows.

    Loading runs no code. A file that is damaged, or from a newer format, is refused.

    Parameters
    ----------
    path
        The JSON file.

    Returns
    -------
    Fit
        A fit without rows.

    Examples
    --------
    >>> import tempfile
    >>> import slopewise as sw
    >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     sw.load(fit.save(f"{folder}/cars.json")).slope == fit.slope
    True
    """
    return Fit(read_model(Path(path)), None)
