"""``slopewise explain``."""

import inspect
from typing import Any

import click

import slopewise as sw
from slopewise.cli.at import at_option, parse_at
from slopewise.cli.model_options import ModelOptions, model_options
from slopewise.cli.options import POSITIVE, PROBABILITY, alternative_option, level_option
from slopewise.cli.output import report_option, show_document, write_report


@click.command("explain")
@model_options
@click.option(
    "--summary",
    metavar="NAME=VALUE,...",
    help="In place of data: n, mean_x, mean_y, and either ss_x, ss_y, scp_xy or sd_x, sd_y, r; "
    "or n, sum_x, sum_y, sum_xx, sum_yy, sum_xy.",
)
@at_option
@click.option("-m", "--m", type=click.IntRange(1), default=1, help="Predict the mean of M.")
@click.option("--at-weight", type=POSITIVE, multiple=True, help="The weight of a new observation.")
@click.option("--null", type=float, default=0, help="The slope under H0.  [default: 0]")
@alternative_option
@level_option
@click.option("--alpha", type=PROBABILITY, help="Significance level.  [default: 1 - level]")
@click.option("--step", metavar="NUMBER|WORDS", help="Give only this part.")
@report_option
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown", "html"]),
    default="text",
    show_default=True,
    help="Markdown has its mathematics in LaTeX, and HTML in MathML.",
)
def command(
    model: ModelOptions,
    summary: str | None,
    at: tuple[str, ...],
    at_weight: tuple[float, ...],
    form: str,
    **options: Any,
) -> None:
    """Work the whole inference out, step by step.

    \b
    Examples:
      slopewise explain example:trees -y Girth -x Volume --at 20
      slopewise explain example:cars -y dist -x speed --null 3 --format markdown
      slopewise explain --summary n=25,mean_x=70,mean_y=312,sd_x=29,sd_y=113,r=0.9
    """
    if summary is not None and (model.has_fit or model.has_terms):
        raise click.UsageError("--summary stands in for the data and the model's options.")
    fit = model.fit() if summary is None else _fit_to_figures(summary)
    solution = fit.explain(parse_at(at), weights=at_weight or None, **options)
    write_report(solution)
    show_document(form, solution)


def _fit_to_figures(summary: str) -> "sw.Fit":
    names = inspect.signature(sw.fit_summary).parameters
    figures: dict[str, Any] = {}
    for pair in summary.split(","):
        name, _, value = (part.strip() for part in pair.partition("="))
        if name not in names or name in figures:
            problem = f"give each figure once, as one of {', '.join(names)}, not {name!r}."
            raise click.BadParameter(problem, param_hint="--summary")
        try:
            figures[name] = int(value) if name == "n" else float(value)
        except ValueError:
            problem = (
                f"{name} must be a {'whole number' if name == 'n' else 'number'}, not {value!r}."
            )
            raise click.BadParameter(problem, param_hint="--summary") from None
    if "n" not in figures:
        raise click.BadParameter("n is missing.", param_hint="--summary")
    return sw.fit_summary(**figures)
