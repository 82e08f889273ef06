"""A fit for each group of rows."""

from functools import partial
from typing import TYPE_CHECKING, Any

from slopewise.advice import Option
from slopewise.errors import SlopewiseError, require_choice, require_probability
from slopewise.regression.display.comparisons import lines_document
from slopewise.regression.estimates.group_table import group_table, group_terms_table
from slopewise.regression.estimates.parallel_lines import compare_lines_table
from slopewise.regression.model.group_lines import solve_despite_absent_levels
from slopewise.show.call import recorded
from slopewise.show.group_summary import groups_document
from slopewise.show.result import ResultTable, described
from slopewise.spec.dataset import Dataset
from slopewise.spec.formulas.spelling import formula_text
from slopewise.spec.modelling import specify_model
from slopewise.spec.spec import require_distinct_response
from slopewise.spec.specify import specify
from slopewise.spec.weights import InverseX
from slopewise.typing import Adjustment, IntoColumn, IntoColumns, IntoSource, PathLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@recorded
def fit_groups(
    data: IntoSource | None = None,
    formula: str | None = None,
    *,
    y: IntoColumn | None = None,
    x: IntoColumns | None = None,
    by: IntoColumns,
    weights: IntoColumn | InverseX | None = None,
    intercept: bool = True,
    degree: int = 1,
    level: float = 0.95,
    adjust: Adjustment = "holm",
) -> ResultTable:
    """Fit the model to each group, in one pass. The result is sorted by the groups' keys.

    A group that cannot be fitted gets nulls, and its ``status`` says why.

    Parameters
    ----------
    data, formula, y, x, weights, intercept, degree
        As for ``fit``.
    by
        One or more columns of any type. A missing label is a group like any other.
    level
        The confidence level.
    adjust
        How ``p_adjusted`` allows for the number of tests: by Holm's, Benjamini and Hochberg's, or
        Bonferroni's method.

    Returns
    -------
    ResultTable
        For a straight line given as ``y`` and one ``x``, a row for each group, with the slope's
        test and interval. For a formula or any other model, a row for each group and term.

    References
    ----------
    Holm (1979). A simple sequentially rejective multiple test procedure. *Scandinavian Journal of
    Statistics* 6.

    Benjamini and Hochberg (1995). Controlling the false discovery rate. *Journal of the Royal
    Statistical Society B* 57.

    Examples
    --------
    >>> import slopewise as sw
    >>> lines = sw.fit_groups(x=[1, 2, 3, 1, 2], y=[2, 4, 6, 1, 0], by=["a", "a", "a", "b", "b"])
    >>> lines.select("by", "slope", "status").rows()
    [('a', 2.0, 'ok'), ('b', None, 'fewer than 3 rows')]
    """
    require_probability("level", level)
    require_choice("adjust", adjust, Adjustment)
    options: dict[str, Any] = {"weights": weights, "intercept": intercept, "degree": degree}
    dataset = specify_model(data, formula, y=y, x=x, by=by, **options)
    spec = dataset.spec
    if not spec.coefficient_names or (formula is None and not spec.terms):
        raise SlopewiseError("There is nothing to fit. Give ", Option("x"), ", or a formula.")
    require_distinct_response(spec)
    if spec.is_stateful:
        raise SlopewiseError(
            "center() and scale() would use all the rows, and not each group's own. Leave them "
            "out, or write the centre as a number, as in I(x - 50)."
        )
    groups, solution, absences = solve_despite_absent_levels(dataset)
    if formula is None and spec.is_line and spec.intercept:
        table = group_table(groups, solution, level, adjust)
        per = ", per day" if spec.x_clock else ""
        title = f"The slope of {spec.response} on {spec.columns[0]}{per}"
    else:
        table = group_terms_table(spec, groups, solution, absences, level, adjust)
        title = f"{formula_text(spec)}, by {' and '.join(spec.by)}"
    dropped = int(groups.moments.n_dropped.sum())
    describe = partial(groups_document, title=title, level=level, adjust=adjust, dropped=dropped)
    return described(table, describe, dataset.paths)


@recorded
def compare_lines(
    data: IntoSource | None = None,
    *,
    y: IntoColumn,
    x: IntoColumn,
    by: IntoColumns,
    weights: IntoColumn | InverseX | None = None,
) -> ResultTable:
    """Test whether the groups have equal slopes, equal intercepts, and the same line.

    Each is a general linear test, and assumes the same error variance in every group. The test
    of intercepts supposes a common slope, so read it only if the slopes do not differ. The
    table's ``summary(alpha=0.05)`` gives the verdict.

    Parameters
    ----------
    data
        A path, a pattern, a data frame, a dict of columns, or what ``read`` returns.
    y
        The response: with ``data``, its name; without, its values.
    x
        The predictor, given in the same way.
    by
        One or more columns whose labels name the groups.
    weights
        1/variance of each row, as for ``fit``.

    Returns
    -------
    ResultTable
        A row for each hypothesis: ``hypothesis df_numerator df statistic p_value``.

    References
    ----------
    Kutner, Nachtsheim, Neter and Li (2005). *Applied Linear Statistical Models*, 5th edition,
    chapter 8.

    Examples
    --------
    >>> import slopewise as sw
    >>> x, y = [1, 2, 3, 4] * 2, [1.1, 1.9, 3.2, 3.9, 3.0, 4.1, 4.9, 6.1]
    >>> [p < 0.05 for p in sw.compare_lines(x=x, y=y, by=list("aaaabbbb"))["p_value"]]
    [False, True, True]
    """
    dataset = _lines(data, y, x, by, weights)
    table, unlabelled = compare_lines_table(dataset)
    describe = partial(lines_document, spec=dataset.spec, unlabelled=unlabelled)
    return described(table, describe, dataset.paths)


def plot_lines(
    data: IntoSource | None = None,
    *,
    y: IntoColumn,
    x: IntoColumn,
    by: IntoColumns,
    weights: IntoColumn | InverseX | None = None,
    ax: "Axes | None" = None,
    path: PathLike | None = None,
) -> "Figure":
    """Draw each group's line over its own range of x.

    Parameters
    ----------
    data
        A path, a pattern, a data frame, a dict of columns, or what ``read`` returns.
    y
        The response: with ``data``, its name; without, its values.
    x
        The predictor, given in the same way.
    by
        One or more columns whose labels name the groups.
    weights
        1/variance of each row, as for ``fit``.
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
    >>> figure = sw.plot_lines(sw.example("penguins"), y="mass", x="flipper", by="species")
    """
    from slopewise.regression.display.plots.lines import lines_plot
    from slopewise.show.plots.canvas import drawn

    dataset = _lines(data, y, x, by, weights)
    return drawn(lambda: lines_plot(dataset, ax), ax, path, dataset.paths)


def _lines(data: Any, y: Any, x: Any, by: Any, weights: Any) -> Dataset:
    dataset = specify(data, y=y, x=x, by=by, weights=weights)
    if not dataset.spec.is_line:
        raise SlopewiseError("This is for a straight line in each group. Give exactly one x.")
    return dataset
