"""``slopewise compare``."""

import dataclasses
from pathlib import Path

import click

import slopewise as sw
from slopewise.cli.model_options import ModelOptions, model_options
from slopewise.cli.options import PROBABILITY, by_option, require_unused
from slopewise.cli.output import Format, format_option, show


def _hypothesis(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, float]:
    pairs = [text.rpartition("=") for text in given]
    if not all(term for term, _, _ in pairs):
        raise click.BadParameter("write TERM=VALUE, such as Volume=0.2.")
    values = {term.strip(): click.FLOAT(value, option, context) for term, _, value in pairs}
    if len(values) < len(pairs):
        raise click.BadParameter("give each term one value.")
    return values


@click.command("compare")
@model_options
@click.option(
    "--reduced", metavar="FORMULA", help="A special case of the model to test it against."
)
@click.option("--full", metavar="FORMULA", help="The full model: another name for --formula.")
@click.option(
    "--null",
    metavar="TERM=VALUE",
    multiple=True,
    callback=_hypothesis,
    help="A coefficient's value under the hypothesis. Repeat to test several together.",
)
@by_option
@click.option("--plot", type=Path, help="With --by, draw the lines to a PNG, SVG or PDF file.")
@click.option(
    "--alpha", type=PROBABILITY, default=0.05, show_default=True, help="Significance level."
)
@format_option
def command(
    model: ModelOptions,
    reduced: str | None,
    full: str | None,
    null: dict[str, float],
    by: tuple[str, ...],
    plot: Path | None,
    alpha: float,
    form: Format,
) -> None:
    """Test a model against a simpler one, or compare the lines of groups.

    \b
    Examples:
      slopewise compare example:trees --reduced 'Volume ~ Girth' \\
          --full 'Volume ~ Girth + Height'
      slopewise compare example:trees -y Girth -x Volume \\
          --null Intercept=8 --null Volume=0.2
      slopewise compare example:trees -y Volume -x Girth --by Height
    """
    if sum(map(bool, (reduced, null, by))) != 1:
        raise click.UsageError("Give exactly one of --reduced, --null and --by.")
    if full is not None:
        require_unused("--full", "formula")
        model = dataclasses.replace(model, formula=full)
    if by:
        table = sw.compare_lines(**model.grouped(by))
        if plot is not None:
            sw.plot_lines(**model.grouped(by), path=plot)
        show(form, table, alpha=alpha)
        return
    require_unused("A comparison without --by", "plot")
    fit = model.fit()
    if reduced is None:
        test = fit.test(null)
    elif model.saved is not None:
        raise click.UsageError("--reduced needs the data. To test a saved fit, use --null.")
    else:
        simpler = dataclasses.replace(
            model, formula=reduced, y=None, x=(), degree=1, intercept=True
        )
        test = sw.compare(simpler.fit(), fit)
    show(form, test, **({"alpha": alpha} if form in ("text", "markdown") else {}))
