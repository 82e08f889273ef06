"""``slopewise compare``."""

import dataclasses
from pathlib import Path

import click
import polars as pl

from slopewise.cli.model_options import ModelOptions, model_options
from slopewise.cli.options import PROBABILITY, by_option, require_unused
from slopewise.cli.output import Format, format_option, show
from slopewise.regression.compare import compare
from slopewise.regression.display.comparisons import comparison_document, lines_document
from slopewise.regression.estimates.parallel_lines import compare_lines_table
from slopewise.regression.fit import Fit
from slopewise.show.export import fields_of
from slopewise.show.saving import saved


def _hypothesis(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, float]:
    pairs = [text.rpartition("=") for text in given]
    if not all(term for term, _, _ in pairs):
        raise click.BadParameter("write TERM=VALUE, such as Volume=0.2.")
    return {term.strip(): click.FLOAT(value, option, context) for term, _, value in pairs}


@click.command("compare")
@model_options()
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
        dataset = model.grouped(by)
        table = compare_lines_table(dataset)
        if plot is not None:
            from slopewise.regression.display.plots.lines import lines_plot

            saved(lines_plot(dataset, None), plot, dataset)
        x, y = dataset.table.numbers[:2]
        title = f"Lines of {y} on {x}, by {' and '.join(dataset.table.labels)}"
        show(form, lambda: lines_document(table, title, alpha), table)
        return
    require_unused("A comparison without --by", "plot")
    fit = model.fit()
    if reduced is None:
        test, name = (
            fit.test(null),
            ", ".join(f"{term} = {value:.15g}" for term, value in null.items()),
        )
    else:
        simpler = dataclasses.replace(
            model, formula=reduced, y=None, x=(), degree=1, intercept=True
        ).fit()
        test, name = compare(simpler, fit), _formula(simpler)
    record = fields_of(test)
    show(
        form,
        lambda: comparison_document(test, name, _formula(fit), alpha),
        pl.DataFrame([record]).fill_nan(None),
        lambda: record,
    )


def _formula(fit: Fit) -> str:
    design = fit._model.design
    terms = ["0"] * (not design.intercept) + list(design.terms)
    return f"{design.response} ~ {' + '.join(terms) or 1}"
