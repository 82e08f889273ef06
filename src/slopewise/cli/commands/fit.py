"""``slopewise fit``."""

from typing import Literal

import click
import polars as pl

from slopewise.cli.model_options import ModelOptions, model_options
from slopewise.cli.options import (
    PROBABILITY,
    adjust_option,
    alternative_option,
    by_option,
    choice,
    level_option,
    require_unused,
)
from slopewise.cli.output import Format, format_option, show
from slopewise.inference.distributions import Alternative
from slopewise.inference.multiplicity import Adjustment
from slopewise.regression.display.summary import SlopeTest, fit_document
from slopewise.regression.estimates.coefficients import CoefficientFamily
from slopewise.regression.fit import Fit

Method = Literal["least-squares", "deming", "theil-sen"]

_FIGURES = ("n", "n_dropped", "df_error", "sigma", "r_squared", "adj_r_squared", "aic", "bic")
_SINGLE_FIT = ("null", "alternative", "alpha", "simultaneous", "checks")


@click.command("fit")
@model_options()
@click.option("--null", type=float, help="Also test the slope against this value.")
@alternative_option
@click.option("--alpha", type=PROBABILITY, help="Of that test.  [default: 1 - level]")
@click.option(
    "--simultaneous", type=choice(CoefficientFamily), help="Make the intervals hold together."
)
@click.option(
    "--checks/--no-checks",
    default=None,
    help="Check the assumptions.  [default: up to 100,000 rows]",
)
@by_option
@adjust_option
@click.option(
    "--method",
    type=choice(Method),
    default="least-squares",
    help="deming allows for error in x, and theil-sen resists outliers.",
)
@click.option("--sd-x", type=click.FloatRange(0), help="For deming: the error of measuring x.")
@click.option("--sd-y", type=click.FloatRange(0), help="For deming: the error of measuring y.")
@level_option
@format_option
def command(
    model: ModelOptions,
    null: float | None,
    alternative: Alternative,
    alpha: float | None,
    simultaneous: CoefficientFamily | None,
    checks: bool | None,
    by: tuple[str, ...],
    adjust: Adjustment,
    method: Method,
    sd_x: float | None,
    sd_y: float | None,
    level: float,
    form: Format,
) -> None:
    """Fit a line and give its whole inference.

    \b
    Examples:
      slopewise fit example:trees -y Girth -x Volume
      slopewise fit example:cars -y dist -x speed --null 3 --alternative greater
      slopewise fit example:trees --formula 'log(Volume) ~ log(Girth) + Height'
      slopewise fit example:trees -y Volume -x Girth --by Height --format csv
    """
    if method != "least-squares":
        from slopewise.cli.estimators import show_estimate

        require_unused(f"--method {method}", *_SINGLE_FIT, "by", "adjust")
        show_estimate(model, method, sd_x, sd_y, level, form)
        return
    require_unused("Least squares", "sd_x", "sd_y")
    if by:
        require_unused("--by", *_SINGLE_FIT)
        _show_groups(model, by, adjust, level, form)
        return
    require_unused("A fit without --by", "adjust")
    fit = model.fit()
    slope = None
    if null is not None or alternative != "two-sided" or alpha is not None:
        if form == "csv" or fit._model.df_regression != 1:
            raise click.UsageError(
                "--null, --alternative and --alpha test the slope of a line, in text or JSON. "
                "For other terms, use slopewise compare --null TERM=VALUE."
            )
        slope = SlopeTest(
            fit.slope.test(null or 0, alternative=alternative),
            fit.slope.interval(level=level, alternative=alternative),
            alpha or 1 - level,
        )
    table = fit.coefficients(level=level, simultaneous=simultaneous)
    show(
        form,
        lambda: fit_document(
            fit._model, level, checks=checks, simultaneous=simultaneous, slope=slope
        ),
        table,
        lambda: _record(fit, table, level, checks, slope),
    )


def _record(
    fit: Fit, coefficients: pl.DataFrame, level: float, checks: bool | None, slope: SlopeTest | None
) -> dict[str, object]:
    is_checked = fit._model.has_rows_at_hand if checks is None else checks
    return {
        **{name: getattr(fit, name) for name in _FIGURES},
        "level": level,
        "coefficients": coefficients,
        "anova": fit.anova(),
        "checks": fit.check() if is_checked else [],
        **({} if slope is None else {"slope_test": slope.test, "slope_interval": slope.interval}),
    }


def _show_groups(
    model: ModelOptions, by: tuple[str, ...], adjust: Adjustment, level: float, form: Format
) -> None:
    from slopewise.regression.display.comparisons import groups_document
    from slopewise.regression.model.group_lines import group_table, solve_groups

    dataset = model.grouped(by)
    groups, solution = solve_groups(dataset)
    table = group_table(groups, solution, level, adjust)
    x, y = dataset.table.numbers[:2]
    title = f"The slope of {y} on {x}" + ", per day" * (groups.summary.clocks[0] is not None)
    show(form, lambda: groups_document(table, title, level, adjust), table)
