"""``slopewise fit``."""

from typing import Any, Literal

import click

import slopewise as sw
from slopewise.cli.model_options import ONE_FIT, ModelOptions, model_options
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
    print_result,
    report_if_asked,
    report_option,
    say_written,
    show,
    write_plot,
)
from slopewise.typing import Adjustment, Alternative, CoefficientFamily

Estimator = Literal["least-squares", "deming", "theil-sen", "york"]

_SINGLE_FIT = ("null", "alternative", "alpha", "simultaneous", "checks", "save", "update")


@click.command("fit")
@model_options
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
@click.option("--save", metavar="FILE", help="Also write the fit as JSON, for --model or --update.")
@click.option("--update", metavar="FILE", help="Add the data's rows to this saved fit.")
@by_option
@adjust_option
@click.option(
    "--method",
    type=choice(Estimator),
    default="least-squares",
    help="deming allows for error in x, york for known errors, and theil-sen resists outliers.",
)
@click.option(
    "--sd-x", metavar="NUMBER|COLUMN", help="The error of measuring x. Columns are for york."
)
@click.option("--sd-y", metavar="NUMBER|COLUMN", help="The error of measuring y.")
@click.option("--rho", metavar="NUMBER|COLUMN", help="For york: the correlation of the two errors.")
@plot_option
@level_option
@report_option
@format_option
def command(
    model: ModelOptions,
    null: float | None,
    alternative: Alternative,
    alpha: float | None,
    simultaneous: CoefficientFamily | None,
    checks: bool | None,
    save: str | None,
    update: str | None,
    by: tuple[str, ...],
    adjust: Adjustment,
    method: Estimator,
    plot: str | None,
    level: float,
    form: Format,
    **errors: str | None,
) -> None:
    """Fit a line and give its whole inference.

    \b
    Examples:
      slopewise fit example:trees -y Girth -x Volume
      slopewise fit example:cars -y dist -x speed --null 3 --alternative greater
      slopewise fit example:trees --formula 'log(Volume) ~ log(Girth) + Height'
      slopewise fit example:trees -y Volume -x Girth --by Height --format csv
      slopewise fit example:penguins --formula 'mass ~ flipper + sex' --by species
      slopewise fit example:cars -y dist -x speed --save cars.json
    """
    if method != "least-squares":
        if null is not None:
            raise click.UsageError(
                f"--method {method} takes no --null. A slope is rejected if it lies outside the "
                "interval, whose --level you can choose."
            )
        require_unused(f"--method {method}", *_SINGLE_FIT, "by", "adjust")
        require_unused(f"--method {method}", *(() if method == "york" else ["rho"]))
        line = _other_line(
            model, method, **{name: _number_or_name(errors[name]) for name in errors}
        )
        write_plot(line.plot, plot)
        show(form, line, line.coefficients(level=level), level=level)
        return
    require_unused("Least squares", "sd_x", "sd_y", "rho")
    if by:
        require_unused("--by", *_SINGLE_FIT, *ONE_FIT, "plot")
        show(form, sw.fit_groups(**model.terms(), by=by, level=level, adjust=adjust))
        return
    require_unused("A fit without --by", "adjust")
    fit = model.fit() if update is None else _updated(update, model)
    tests_slope = null is not None or alternative != "two-sided" or alpha is not None
    if tests_slope and (form == "csv" or not hasattr(fit, "slope")):
        raise click.UsageError(
            "--null, --alternative and --alpha test the slope of a line, in text or JSON. "
            "For another coefficient, use slopewise estimate --sum TERM=1, which takes the "
            "first two."
        )
    write_plot(fit.plot, plot, level=level)
    if save is not None:
        say_written(fit.save(save))
    intervals: dict[str, Any] = {"level": level, "simultaneous": simultaneous}
    test: dict[str, Any] = {"null": null, "alternative": alternative, "alpha": alpha}
    if tests_slope or simultaneous or checks is False:  # The whole report has no place for these.
        report_if_asked(fit.summary(checks=checks, **intervals, **test))
    else:
        report_if_asked(fit, level=level)
    print_result(form, fit, fit.coefficients(**intervals), checks=checks, **intervals, **test)


def _updated(path: str, model: ModelOptions) -> "sw.Fit":
    if model.data is None or model.has_terms or model.saved or model.summary:
        raise click.UsageError("--update takes the new data, and none of the model's options.")
    return sw.load(path).update(model.data)


def _other_line(
    model: ModelOptions, method: Estimator, sd_x: Any, sd_y: Any, rho: Any
) -> "sw.Deming | sw.TheilSen | sw.York":
    columns = model.line(f"--method {method}")
    if model.weights is not None:
        raise click.UsageError(f"--method {method} takes no --weights.")
    if method == "theil-sen":
        if sd_x is not None or sd_y is not None:
            raise click.UsageError("--sd-x and --sd-y go with --method deming.")
        return sw.theil_sen(**columns)
    if method == "york":
        return sw.york(**columns, sd_y=sd_y, sd_x=sd_x or 0, rho=rho or 0)
    if not (isinstance(sd_x, float) and isinstance(sd_y, float)) or min(sd_x, sd_y) < 0:
        raise click.UsageError(
            "--method deming needs --sd-x and --sd-y, the standard deviations of the errors of "
            "measurement, as numbers. Equal ones give orthogonal regression."
        )
    return sw.deming(**columns, sd_x=sd_x, sd_y=sd_y)


def _number_or_name(text: str | None) -> float | str | None:
    try:
        return text and float(text)
    except ValueError:
        return text
