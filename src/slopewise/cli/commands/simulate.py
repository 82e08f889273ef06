"""``slopewise simulate``."""

from typing import Any

import click
import numpy as np

import slopewise as sw
from slopewise.cli.designs import (
    parse_design,
    repeat_option,
    require_no_model,
    sigma_option,
)
from slopewise.cli.model_options import ModelOptions, model_options
from slopewise.cli.options import choice, level_option
from slopewise.cli.output import (
    Format,
    format_option,
    plot_option,
    report_option,
    show,
    write_plot,
)
from slopewise.typing import Errors


@click.command("simulate")
@model_options
@click.option("--design", metavar="X,X,...", help="The level of x in each row.")
@repeat_option
@click.option("-n", "--n", type=click.IntRange(3, 10**7), help="Use the levels 1 to N.")
@click.option("--true-intercept", type=float, help="By default 0, or that of the data.")
@click.option("--slope", type=float, help="The true slope. By default 1, or that of the data.")
@sigma_option
@click.option("--errors", type=choice(Errors), default="normal", show_default=True)
@click.option("--runs", type=click.IntRange(2), default=10_000, show_default=True)
@click.option("--at", type=float, help="The x at which to predict. By default the greatest.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@level_option
@plot_option
@report_option
@format_option
def command(
    model: ModelOptions,
    design: str | None,
    repeat: int,
    n: int | None,
    true_intercept: float | None,
    plot: str | None,
    form: Format,
    **options: Any,
) -> None:
    """Draw many samples from a known line, and see how the inference does.

    \b
    Examples:
      slopewise simulate -n 30 --errors autocorrelated
      slopewise simulate --design 0,5,10 --repeat 4 --slope 0.5 --sigma 4
      slopewise simulate example:cars -y dist -x speed --plot sampling.png
    """
    if sum(given is not None for given in (model.has_fit or None, design, n)) != 1:
        raise click.UsageError("Give the levels of x in one way: data, --design or -n.")
    if not model.has_fit:
        require_no_model(model)
        x: Any = np.tile(np.arange(1, n + 1) if n else parse_design(design or "")[1], repeat)
    elif repeat > 1:
        raise click.UsageError("--repeat goes with --design.")
    else:
        x = model.fit()
    found = sw.simulate(x=x, intercept=true_intercept, **options)
    write_plot(found.plot, plot)
    show(form, found, found.coverage)
