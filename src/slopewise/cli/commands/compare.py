"""``slopewise compare``."""

import dataclasses

import click

import slopewise as sw
from slopewise.cli.model_options import ModelOptions, model_options
from slopewise.cli.options import PROBABILITY, by_option, named_values, require_unused
from slopewise.cli.output import (
    Format,
    format_option,
    plot_option,
    print_result,
    report_if_asked,
    report_option,
    show,
    write_plot,
)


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
    callback=named_values,
    help="A coefficient's value under the hypothesis. Repeat to test several together.",
)
@click.option(
    "--term", multiple=True, help="Test this whole term. Repeat to test several together."
)
@click.option("--terms", is_flag=True, help="Test every term, each after the others.")
@click.option("--sequential", is_flag=True, help="Test every term, each after those before it.")
@click.option(
    "--beside", metavar="FORMULA", multiple=True, help="Set this model beside it. Repeat for more."
)
@by_option
@plot_option
@click.option(
    "--alpha", type=PROBABILITY, default=0.05, show_default=True, help="Significance level."
)
@report_option
@format_option
def command(
    model: ModelOptions,
    reduced: str | None,
    full: str | None,
    null: dict[str, float],
    term: tuple[str, ...],
    terms: bool,
    sequential: bool,
    beside: tuple[str, ...],
    by: tuple[str, ...],
    plot: str | None,
    alpha: float,
    form: Format,
) -> None:
    """Test a model's terms, or compare it with others, or compare the lines of groups.

    \b
    Examples:
      slopewise compare example:trees --reduced 'Volume ~ Girth' \\
          --full 'Volume ~ Girth + Height'
      slopewise compare example:trees -y Girth -x Volume \\
          --null Intercept=8 --null Volume=0.2
      slopewise compare example:penguins --formula 'mass ~ flipper * species' --terms
      slopewise compare example:trees --formula 'Volume ~ Girth' \\
          --beside 'Volume ~ Girth + Height'
      slopewise compare example:trees -y Volume -x Girth --by Height
    """
    if sum(map(bool, (reduced, null, term, terms or sequential, beside, by))) != 1:
        raise click.UsageError(
            "Give exactly one of --reduced, --null, --term, --terms, --sequential, --beside "
            "and --by."
        )
    if full is not None:
        require_unused("--full", "formula")
        model = dataclasses.replace(model, formula=full)
    if by:
        table = sw.compare_lines(**model.grouped(by))
        write_plot(sw.plot_lines, plot, **model.grouped(by))
        show(form, table, alpha=alpha)
        return
    require_unused("A comparison without --by", "plot")
    fit = model.fit()
    if terms or sequential:
        require_unused("A table of terms", "alpha")
        show(form, fit.term_tests(sequential=sequential))
    elif beside:
        require_unused("--beside", "alpha")
        fits = [fit, *(_other_fit(model, formula) for formula in beside)]
        models = sw.side_by_side({f"({i})": each for i, each in enumerate(fits, 1)})
        show(form, models, models.coefficients())
    else:
        test = sw.compare(_other_fit(model, reduced), fit) if reduced else fit.test(term or null)
        report_if_asked(test, alpha=alpha)
        print_result(form, test, **({"alpha": alpha} if form in ("text", "markdown") else {}))


def _other_fit(model: ModelOptions, formula: str) -> "sw.Fit":
    """Another formula, with the same data and options."""
    if model.data is None:
        raise click.UsageError("A second model needs the data. To test this fit, use --null.")
    return dataclasses.replace(model, formula=formula, y=None, x=(), degree=1, intercept=True).fit()
