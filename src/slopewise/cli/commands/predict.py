"""``slopewise predict``."""

from typing import Any

import click

from slopewise.cli.at import at_option, parse_at
from slopewise.cli.model_options import ModelOptions, model_options
from slopewise.cli.options import POSITIVE, alternative_option, choice, level_option
from slopewise.cli.output import (
    Format,
    format_option,
    report_option,
    show,
)
from slopewise.typing import Family


@click.command("predict")
@model_options
@at_option
@click.option("--mean", is_flag=True, help="Estimate the mean response, not a new observation.")
@click.option("-m", "--m", type=click.IntRange(1), help="Predict the mean of M new observations.")
@click.option("--at-weight", type=POSITIVE, multiple=True, help="The weight of a new observation.")
@click.option("--simultaneous", type=choice(Family), help="Make all the intervals hold together.")
@click.option("--at-std-error", type=POSITIVE, multiple=True, help="The standard error of an x.")
@click.option("--back-transform", is_flag=True, help="Undo the formula's transformation of y.")
@level_option
@alternative_option
@report_option
@format_option
def command(
    model: ModelOptions,
    at: tuple[str, ...],
    mean: bool,
    m: int | None,
    at_weight: tuple[float, ...],
    at_std_error: tuple[float, ...],
    form: Format,
    **options: Any,
) -> None:
    """Predict new observations, or estimate the mean response.

    \b
    Examples:
      slopewise predict example:trees -y Girth -x Volume --at 20 --at 40
      slopewise predict example:trees -y Girth -x Volume --at 20 --mean
      slopewise predict example:trees -y Volume -x Girth -x Height \\
          --at Girth=12,Height=75
    """
    if not at and (model.x or model.formula):
        raise click.UsageError("Say where to predict, with --at.")
    if mean and (m or at_weight or at_std_error):
        raise click.UsageError("--mean cannot go with -m, --at-weight or --at-std-error.")
    fit = model.fit()
    if mean:
        table = fit.mean_response(parse_at(at), **options)
    else:
        table = fit.predict(
            parse_at(at),
            m=m or 1,
            weights=at_weight or None,
            at_std_error=at_std_error or None,
            **options,
        )
    show(form, table)
