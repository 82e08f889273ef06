"""The other methods of ``slopewise fit``."""

from typing import Literal

import click

from slopewise.cli.model_options import ModelOptions
from slopewise.cli.output import Format, show
from slopewise.lab.estimators import Line, deming, theil_sen

Estimator = Literal["deming", "theil-sen"]


def estimate(
    model: ModelOptions, method: Estimator, sd_x: float | None, sd_y: float | None
) -> Line:
    columns = model.line(f"--method {method}")
    if model.weights is not None:
        raise click.UsageError(f"--method {method} takes no --weights.")
    if method == "theil-sen":
        if sd_x is not None or sd_y is not None:
            raise click.UsageError("--sd-x and --sd-y go with --method deming.")
        return theil_sen(**columns)
    if sd_x is None or sd_y is None:
        raise click.UsageError(
            "--method deming needs --sd-x and --sd-y, the standard deviations of the errors of "
            "measurement. Equal ones give orthogonal regression."
        )
    return deming(**columns, sd_x=sd_x, sd_y=sd_y)


def show_estimate(
    model: ModelOptions,
    method: Estimator,
    sd_x: float | None,
    sd_y: float | None,
    level: float,
    form: Format,
) -> None:
    line = estimate(model, method, sd_x, sd_y)
    table = line.coefficients(level=level)
    record = {
        "method": method,
        "n": line.n,
        "n_dropped": line.n_dropped,
        "level": line._line.slope.interval(level=level).level,
        "coefficients": table,
    }
    show(form, lambda: line._document(level), table, lambda: record)
