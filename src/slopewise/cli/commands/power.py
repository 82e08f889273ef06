"""``slopewise power``."""

from dataclasses import dataclass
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
from slopewise.cli.options import (
    POSITIVE,
    PROBABILITY,
    alternative_option,
    level_option,
    require_unused,
)
from slopewise.cli.output import (
    Format,
    format_option,
    plot_option,
    report_if_asked,
    report_option,
    show,
    show_document,
    write_plot,
)
from slopewise.typing import Alternative


@dataclass(frozen=True, slots=True)
class StudyOptions:
    slope: float | None
    rho: float | None
    sigma: float | None
    n: int | None
    ss_x: float | None
    sd_x: float | None
    std_error: float | None
    power: float | None
    width: float | None
    null: float
    alpha: float
    alternative: Alternative
    level: float

    @property
    def seeks_size(self) -> bool:
        return self.power is not None or self.width is not None


@click.command("power")
@model_options
@click.option("--slope", type=float, help="The true slope to detect.")
@click.option(
    "--rho",
    type=click.FloatRange(-1, 1),
    help="The true correlation to detect, in place of a slope.",
)
@sigma_option
@click.option(
    "--design",
    metavar="[NAME=]X,X,...",
    multiple=True,
    help="The level of x in each row. Repeat to compare designs.",
)
@repeat_option
@click.option("-n", "--n", type=click.IntRange(3), help="Rows, with --ss-x, --sd-x or --rho.")
@click.option("--ss-x", type=POSITIVE, help="The sum of squares of x about its mean.")
@click.option("--sd-x", type=POSITIVE, help="The standard deviation of x.")
@click.option("--std-error", type=POSITIVE, help="That of the slope: with -n, for σ and a design.")
@click.option("--explain", is_flag=True, help="Work the power of a slope out step by step.")
@click.option("--power", type=PROBABILITY, help="Find the fewest rows with this power.")
@click.option("--width", type=POSITIVE, help="Find the fewest rows for an interval this wide.")
@click.option("--null", type=float, default=0.0, help="The slope under the null hypothesis.")
@click.option("--alpha", type=PROBABILITY, default=0.05, show_default=True, help="Significance.")
@alternative_option
@level_option
@plot_option
@report_option
@format_option
def command(
    model: ModelOptions,
    design: tuple[str, ...],
    repeat: int,
    explain: bool,
    plot: str | None,
    form: Format,
    **options: Any,
) -> None:
    """Plan a study: its power, its size and its x levels.

    The design is --design; or -n with --ss-x or --sd-x; or that of a pilot study's data.

    \b
    Examples:
      slopewise power --slope 1.5 --sigma 50 -n 25 --ss-x 19800
      slopewise power --slope 0.5 --sigma 4 --design 0,5,10 --power 0.9
      slopewise power --slope 1 --sigma 3 --design ends=0,0,9,9 --design 0,3,6,9
      slopewise power example:cars -y dist -x speed --width 1
      slopewise power --rho 0.3 --power 0.8 --plot power.png
    """
    asked = StudyOptions(**options)
    designs = {name: np.tile(x, repeat) for name, x in map(parse_design, design)}
    if len(designs) < len(design):
        raise click.UsageError("Give each --design a name of its own.")
    if not model.has_fit:
        require_no_model(model)
    if asked.width is None:
        require_unused("A question of power", "level")
    elif plot is None:
        require_unused("--width", "alpha", "alternative", "null")
    _require_one_question(asked, model, len(designs), repeat)
    if len(designs) > 1:
        require_unused("A comparison of designs", "explain", "std_error")
        names = ("slope", "sigma", "null", "alpha", "alternative")
        effect = {name: options[name] for name in names}
        table = sw.compare_designs(designs, **effect)
        write_plot(sw.plot_power, plot, x=designs, **effect)
        show(form, table)
        return
    x = model.fit() if model.has_fit else next(iter(designs.values()), None)
    plan = sw.plan_study(x=x, **options)
    write_plot(plan.plot, plot)
    if not explain:
        show(form, plan)
    elif form in ("json", "csv"):
        raise click.UsageError("--explain is for --format text or markdown.")
    else:
        report_if_asked(solution := plan.explain())
        show_document(form, solution)


def _require_one_question(
    asked: StudyOptions, model: ModelOptions, designs: int, repeat: int
) -> None:
    spreads = [model.has_fit or None, designs or None, asked.ss_x, asked.sd_x, asked.std_error]
    given = sum(spread is not None for spread in spreads)
    needs_n = not asked.seeks_size and not model.has_fit and not designs
    of_slope = asked.rho is None
    faults = {
        "Give --power or --width, not both.": None not in (asked.power, asked.width),
        "--rho goes with -n, --power or --width, and with no option of a slope.": not of_slope
        and bool(given or asked.slope is not None or asked.sigma or asked.null),
        "Give --slope, --width or --rho: one of them.": of_slope
        and (asked.slope is None) == (asked.width is None),
        "Give one design: data, --design, --ss-x, --sd-x or --std-error.": of_slope and given != 1,
        "Give --sigma.": of_slope and not (asked.sigma or asked.std_error or model.has_fit),
        "SS_X grows with n. To find n, give --sd-x or --design.": asked.seeks_size
        and asked.ss_x is not None,
        "Give -n, or ask for it with --power or --width.": needs_n and asked.n is None,
        "-n is not needed: it follows from the other options.": not needs_n and asked.n is not None,
        "Compare several designs, or find the size of one.": designs > 1 and asked.seeks_size,
        "--repeat goes with --design.": repeat > 1 and not designs,
    }
    for message, is_at_fault in faults.items():
        if is_at_fault:
            raise click.UsageError(message)
