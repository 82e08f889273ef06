"""``slopewise fit``."""

import click

from slopewise.api.fit import Fit
from slopewise.cli.model import ModelOptions, model_options
from slopewise.cli.options import level_option
from slopewise.cli.output import Format, format_option, show
from slopewise.present.summary import fit_document


@click.command("fit")
@model_options()
@level_option
@format_option
def command(model: ModelOptions, level: float, form: Format) -> None:
    """Fit a line and give its whole inference.

    \b
    Examples:
      slopewise fit example:trees -y Girth -x Volume
      slopewise fit example:cars -y dist -x speed --degree 2 --format json
    """
    fit = model.fit()
    show(
        form,
        lambda: fit_document(fit._model, level),
        fit.coefficients(level=level),
        lambda: _record(fit, level),
    )


def _record(fit: Fit, level: float) -> dict[str, object]:
    figures = ("n", "n_dropped", "df_error", "sigma", "r_squared", "adj_r_squared", "aic", "bic")
    return {
        **{name: getattr(fit, name) for name in figures},
        "level": level,
        "coefficients": fit.coefficients(level=level),
        "anova": fit.anova(),
    }
