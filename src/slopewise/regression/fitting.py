"""The ways to a Fit: from rows, from summary figures or from a saved file. And comparing two."""

from pathlib import Path
from typing import Any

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
from slopewise.typing import PathLike, StdErrors


@recorded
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
    cluster: Any = None,
    absorb: Any = None,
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
        or none to fit the mean alone. One that has no number and no date is a category. Rows with
        a missing value are dropped and counted.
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
    """Fit a line to summary figures. Give ``n`` and one of three sets:

    - the means, with the sums of squares and products about them: ``ss_x``, ``ss_y``, ``scp_xy``;
    - the means, with ``sd_x``, ``sd_y`` (divisor n − 1) and ``r``;
    - the raw sums ΣX, ΣY, ΣX², ΣY² and ΣXY: ``sum_x`` to ``sum_xy``.

    >>> fit_summary(n=10, mean_x=1, mean_y=14.2, ss_x=10, ss_y=177.6, scp_xy=40).mse
    2.2
    """
    figures = {name: value for name, value in locals().items() if name != "n" and value is not None}
    return Fit(model_from_figures(n, figures), None)


@recorded
def compare(reduced: Fit, full: Fit) -> Comparison:
    """The general linear test: F = [(SSE_R − SSE_F)/(df_R − df_F)] / [SSE_F/df_F].

    The reduced model must be a special case of the full one, with the same rows, response and
    weights. That is checked on the rows themselves, not by the names of the terms.

    >>> import slopewise as sw
    >>> line = sw.fit(sw.example("trees"), y="Girth", x="Volume")
    >>> parabola = sw.fit(sw.example("trees"), y="Girth", x="Volume", degree=2)
    >>> round(compare(line, parabola).statistic, 2)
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

    >>> import tempfile
    >>> import slopewise as sw
    >>> fit = sw.fit(sw.example("cars"), y="dist", x="speed")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     load(fit.save(f"{folder}/cars.json")).slope == fit.slope
    True
    """
    return Fit(read_model(Path(path)), None)
