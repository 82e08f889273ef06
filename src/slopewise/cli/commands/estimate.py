"""``slopewise estimate``."""

from typing import Any

import click

import slopewise as sw
from slopewise.cli.model_options import ModelOptions, model_options
from slopewise.cli.options import (
    alternative_option,
    choice,
    level_option,
    named_values,
    require_unused,
)
from slopewise.cli.output import (
    Format,
    format_option,
    report_option,
    show,
)
from slopewise.typing import PairAdjustment

# Each question, and the options that only it takes.
_QUESTIONS = {
    "means": (),
    "differences": ("adjust", "by"),
    "slopes": ("by",),
    "sum": ("over", "null", "alternative"),
    "standardized": (),
    "statistics": (),
    "bootstrap": ("runs", "seed"),
}


@click.command("estimate")
@model_options
@click.option(
    "--means", metavar="CATEGORY", multiple=True, help="Each level's mean. Repeat to cross them."
)
@click.option(
    "--differences", metavar="CATEGORY", multiple=True, help="The differences of those means."
)
@click.option(
    "--adjust",
    type=choice(PairAdjustment),
    default="tukey",
    show_default=True,
    help="How the differences allow for their number.",
)
@click.option(
    "--slopes", metavar="COLUMN", help="Its slope at its mean, in each level of any --by."
)
@click.option(
    "--by",
    metavar="CATEGORY",
    multiple=True,
    help="For --slopes or --differences: in each of its levels.",
)
@click.option(
    "--sum",
    metavar="TERM=MULTIPLE",
    multiple=True,
    callback=named_values,
    help="A linear combination of the coefficients. Repeat for each.",
)
@click.option(
    "--over",
    metavar="TERM=MULTIPLE",
    multiple=True,
    callback=named_values,
    help="Divide that by this one, with Fieller's interval.",
)
@click.option("--null", type=float, default=0.0, help="The value of --sum to test, if not 0.")
@alternative_option
@click.option("--standardized", is_flag=True, help="The coefficients in standard deviations.")
@click.option("--statistics", is_flag=True, help="R², AIC, BIC, PRESS and the like.")
@click.option("--bootstrap", is_flag=True, help="BCa limits for the coefficients.")
@click.option("--runs", type=int, default=9999, show_default=True, help="For --bootstrap.")
@click.option("--seed", type=int, default=0, show_default=True, help="For --bootstrap.")
@level_option
@report_option
@format_option
def command(model: ModelOptions, level: float, form: Format, **asked: Any) -> None:
    """Estimate means, differences, slopes or any combination of a model's coefficients.

    \b
    Examples:
      slopewise estimate example:penguins -y mass -x species -x sex --differences species
      slopewise estimate example:penguins --formula 'mass ~ flipper * species' \\
          --slopes flipper --by species
      slopewise estimate example:cars -y dist -x speed --sum Intercept=-1 --over speed=1
      slopewise estimate example:cars -y dist -x speed --sum Intercept=1 --alternative less
      slopewise estimate example:cars -y dist -x speed --bootstrap
    """
    questions = [name for name in _QUESTIONS if asked[name]]
    if len(questions) != 1:
        raise click.UsageError(f"Give exactly one of --{', --'.join(_QUESTIONS)}.")
    (question,) = questions
    others = {option for options in _QUESTIONS.values() for option in options}
    require_unused(f"--{question}", *others.difference(_QUESTIONS[question]))
    show(form, _answer(model.fit(), question, asked, level))


def _answer(fit: "sw.Fit", question: str, asked: dict[str, Any], level: float) -> "sw.ResultTable":
    match question:
        case "means":
            return fit.means(asked["means"], level=level)
        case "differences":
            return fit.differences(
                asked["differences"], by=asked["by"], adjust=asked["adjust"], level=level
            )
        case "slopes":
            return fit.slopes(asked["slopes"], by=asked["by"], level=level)
        case "standardized":
            return fit.coefficients(level=level, standardized=True)
        case "statistics":
            return fit.statistics()
        case "bootstrap":
            return fit.bootstrap(asked["runs"], asked["seed"], level=level)
    test = {name: asked[name] for name in ("null", "alternative")}
    return fit.contrast(asked["sum"], over=asked["over"] or None, level=level, **test)
