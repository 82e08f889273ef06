"""``slopewise correlate``."""

from typing import Any, NamedTuple

import click

import slopewise as sw
from slopewise.cli.data import source_options
from slopewise.cli.options import (
    PROBABILITY,
    adjust_option,
    alternative_option,
    by_option,
    choice,
    level_option,
    require_unused,
)
from slopewise.cli.output import (
    Format,
    format_option,
    plot_option,
    report_if_asked,
    report_option,
    show,
    show_document,
    write_plot,
)
from slopewise.typing import Adjustment, Alternative, Method, TestMethod

_OPEN_RANGE = click.FloatRange(-1, 1, min_open=True, max_open=True)


class Request(NamedTuple):
    x: str | None
    y: str | None
    columns: tuple[str, ...]
    r: float | None
    n: int | None
    method: Method
    given: tuple[str, ...]
    by: tuple[str, ...]
    adjust: Adjustment
    null: float
    test: TestMethod | None
    level: float
    alternative: Alternative
    explain: bool
    alpha: float | None
    checks: bool | None
    plot: str | None
    form: Format

    @property
    def table_options(self) -> dict[str, Any]:
        names = "method", "adjust", "level", "alternative"
        return {name: getattr(self, name) for name in names} | {"given": self.given or None}


@click.command("correlate")
@source_options
@click.option("-x", metavar="COLUMN", help="One variable, by name or by number from 1.")
@click.option("-y", metavar="COLUMN", help="The other. Without -x and -y, every pair is given.")
@click.option("-c", "--columns", metavar="COLUMN", multiple=True, help="Repeat to choose a matrix.")
@click.option("-r", "--r", type=click.FloatRange(-1, 1), help="In place of data: Pearson's r.")
@click.option("-n", "--n", type=click.IntRange(3), help="In place of data: the number of pairs.")
@click.option(
    "--method", type=choice(Method), default="pearson", show_default=True, help="Which correlation."
)
@click.option(
    "--given", metavar="COLUMN", multiple=True, help="Hold this fixed: a partial correlation."
)
@by_option
@adjust_option
@click.option("--null", type=_OPEN_RANGE, default=0.0, help="The correlation to test, if not 0.")
@click.option("--test", type=choice(TestMethod), help="Choose a rank correlation's p-value.")
@level_option
@alternative_option
@click.option(
    "--checks/--no-checks", default=None, help="Check Pearson's r.  [default: up to 100,000 rows]"
)
@click.option("--explain", is_flag=True, help="Work the solution out step by step.")
@click.option("--alpha", type=PROBABILITY, help="For --explain.  [default: 1 - level]")
@plot_option
@report_option
@format_option
def command(data: "sw.Source | None", **options: Any) -> None:
    """Correlate two columns, or every pair of columns.

    \b
    Examples:
      slopewise correlate example:trees -x Height -y Volume
      slopewise correlate example:trees --method spearman --plot matrix.png
      slopewise correlate example:penguins -x length -y depth --given species
      slopewise correlate --r 0.6 --n 18 --explain
    """
    asked = Request(**options)
    if not asked.explain:
        require_unused("A correlation without --explain", "alpha")
    if data is None:
        if asked.r is None or asked.n is None:
            raise click.UsageError("Give the data, or else both --r and --n.")
        require_unused(
            "A correlation from summary figures",
            "given",
            "by",
            "x",
            "y",
            "columns",
            "adjust",
            "test",
            "plot",
        )
        if asked.method != "pearson":
            raise click.UsageError("Summary figures are for Pearson's r. Ranks need the data.")
        _show_pair(sw.correlation_summary(r=asked.r, n=asked.n), asked)
    elif asked.x is None and asked.y is None:
        require_unused("A matrix", "by", "r", "n", "null", "test", "explain", "checks")
        _show_matrix(data, asked)
    elif asked.x is None or asked.y is None:
        raise click.UsageError("Give both -x and -y for a pair, or neither for every pair.")
    elif asked.by:
        require_unused("--by", "r", "n", "columns", "null", "test", "explain", "plot", "checks")
        _show_groups(data, asked)
    else:
        require_unused("A pair of columns", "r", "n", "columns", "adjust")
        if asked.method == "pearson":
            require_unused("Pearson's r", "test")
        pair: dict[str, Any] = {"x": asked.x, "y": asked.y, "given": asked.given or None}
        _show_pair(sw.correlate(data, method=asked.method, **pair), asked)


def _show_groups(data: "sw.Source", asked: Request) -> None:
    options: dict[str, Any] = asked.table_options | {"x": asked.x, "y": asked.y}
    show(asked.form, sw.correlate(data, by=asked.by, **options))


def _show_pair(found: "sw.Correlation", asked: Request) -> None:
    if asked.explain and asked.form in ("json", "csv"):
        raise click.UsageError("--explain is for --format text or markdown.")
    options: dict[str, Any] = {
        "level": asked.level,
        "null": asked.null,
        "alternative": asked.alternative,
        "method": asked.test,
    }
    write_plot(found.plot, asked.plot)
    if asked.explain:
        report_if_asked(solution := found.explain(alpha=asked.alpha, **options))
        show_document(asked.form, solution)
    else:
        show(asked.form, found, checks=asked.checks, **options)


def _show_matrix(data: "sw.Source", asked: Request) -> None:
    table = sw.correlation_matrix(data, asked.columns or None, **asked.table_options)
    write_plot(sw.plot_correlation_matrix, asked.plot, table=table)
    show(asked.form, table)
