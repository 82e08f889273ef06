"""``slopewise correlate``."""

from typing import Any, NamedTuple

import click
import polars as pl

from slopewise.cli.data import source_options
from slopewise.cli.options import (
    adjust_option,
    alternative_option,
    by_option,
    choice,
    level_option,
    require_unused,
)
from slopewise.cli.output import Format, format_option, save_plot, show
from slopewise.correlation.coefficients.association import Method, TestMethod
from slopewise.correlation.correlate import (
    Correlation,
    correlate,
    correlation_matrix,
    correlation_summary,
    plot_correlation_matrix,
)
from slopewise.correlation.display.matrix_summary import matrix_document
from slopewise.correlation.display.pair_summary import correlation_document
from slopewise.correlation.matrices.pair_table import MatrixOptions
from slopewise.inference.distributions import Alternative
from slopewise.inference.multiplicity import Adjustment
from slopewise.inference.records import Interval, Test
from slopewise.regression.model.group_lines import correlation_table
from slopewise.sources.source import Source
from slopewise.spec.specify import specify

_OPEN_RANGE = click.FloatRange(-1, 1, min_open=True, max_open=True)


class Call(NamedTuple):
    x: str | None
    y: str | None
    columns: tuple[str, ...]
    r: float | None
    n: int | None
    method: Method
    by: tuple[str, ...]
    adjust: Adjustment
    null: float
    test: TestMethod | None
    level: float
    alternative: Alternative
    explain: bool
    plot: str | None
    form: Format


@click.command("correlate")
@source_options(required=False)
@click.option("-x", metavar="COLUMN", help="One variable, by name or by number from 1.")
@click.option("-y", metavar="COLUMN", help="The other. Without -x and -y, every pair is given.")
@click.option("-c", "--columns", metavar="COLUMN", multiple=True, help="Repeat to choose a matrix.")
@click.option("-r", "--r", type=click.FloatRange(-1, 1), help="In place of data: Pearson's r.")
@click.option("-n", "--n", type=click.IntRange(3), help="In place of data: the number of pairs.")
@click.option(
    "--method", type=choice(Method), default="pearson", show_default=True, help="Which correlation."
)
@by_option
@adjust_option
@click.option("--null", type=_OPEN_RANGE, default=0.0, help="The correlation to test, if not 0.")
@click.option("--test", type=choice(TestMethod), help="Choose a rank correlation's p-value.")
@level_option
@alternative_option
@click.option("--explain", is_flag=True, help="Work the solution out step by step.")
@click.option("--plot", metavar="FILE", help="Also draw it, to a .png, .svg or .pdf file.")
@format_option
def command(data: Source | None, **options: Any) -> None:
    """Correlate two columns, or every pair of columns.

    \b
    Examples:
      slopewise correlate example:trees -x Height -y Volume
      slopewise correlate example:trees --method spearman --plot matrix.png
      slopewise correlate --r 0.6 --n 18 --explain
    """
    call = Call(**options)
    if data is None:
        if call.r is None or call.n is None:
            raise click.UsageError("Give the data, or else both --r and --n.")
        require_unused(
            "A correlation from summary figures",
            "by",
            "x",
            "y",
            "columns",
            "adjust",
            "test",
            "plot",
        )
        if call.method != "pearson":
            raise click.UsageError("Summary figures are for Pearson's r. Ranks need the data.")
        _show_pair(correlation_summary(r=call.r, n=call.n), None, call)
    elif call.x is None and call.y is None:
        require_unused("A matrix", "by", "r", "n", "null", "test", "explain")
        _show_matrix(data, call)
    elif call.x is None or call.y is None:
        raise click.UsageError("Give both -x and -y for a pair, or neither for every pair.")
    elif call.by:
        require_unused("--by", "r", "n", "columns", "null", "test", "explain", "plot")
        if call.method != "pearson":
            raise click.UsageError("--by gives Pearson's r only.")
        _show_groups(data, call)
    else:
        require_unused("A pair of columns", "r", "n", "columns", "adjust")
        if call.method == "pearson":
            require_unused("Pearson's r", "test")
        _show_pair(correlate(data, x=call.x, y=call.y, method=call.method), data, call)


def _show_groups(data: Source, call: Call) -> None:
    from slopewise.regression.display.comparisons import groups_document

    dataset = specify(data, y=call.y, x=call.x, by=call.by)
    table = correlation_table(dataset, call.level, call.alternative, call.adjust)
    title = f"Pearson's r of {' and '.join(dataset.table.numbers)}"
    show(call.form, lambda: groups_document(table, title, call.level, call.adjust), table)


def _show_pair(found: Correlation, data: Source | None, call: Call) -> None:
    if call.explain and call.form in ("json", "csv"):
        raise click.UsageError("--explain is for --format text or markdown.")
    test = found.test(call.null, alternative=call.alternative, method=call.test)
    interval = found.interval(level=call.level, alternative=call.alternative)
    if call.plot is not None and data is not None:
        save_plot(found.plot(), call.plot, data)
    if call.explain:
        worked = found.explain(
            level=call.level,
            null=call.null,
            alternative=call.alternative,
            method=call.test,
        )
        click.echo(worked.text() if call.form == "text" else worked.markdown())
        return
    record = _record(found, test, interval)
    table = pl.DataFrame([record]).fill_nan(None)
    show(
        call.form, lambda: correlation_document(found._pair, test, interval), table, lambda: record
    )


def _record(found: Correlation, test: Test, interval: Interval) -> dict[str, object]:
    figures = ("method", "n", "n_dropped", "estimate", "covariance")
    of_test = ("null", "alternative", "statistic", "distribution", "df", "p_value")
    return {
        **dict(zip("xy", found._pair.names, strict=True)),
        **{name: getattr(found, name) for name in figures},
        "level": interval.level,
        "conf_low": interval.low,
        "conf_high": interval.high,
        "interval_method": interval.method,
        **{name: getattr(test, name) for name in of_test},
        "test_method": test.method,
    }


def _show_matrix(data: Source, call: Call) -> None:
    options = MatrixOptions(call.method, call.adjust, call.level, call.alternative)
    table = correlation_matrix(data, call.columns or None, **options._asdict())
    if call.plot is not None:
        save_plot(plot_correlation_matrix(table), call.plot, data)
    show(call.form, lambda: matrix_document(table, options), table)
