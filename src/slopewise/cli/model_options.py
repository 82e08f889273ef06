"""The options that specify a model."""

import functools
import inspect
import re
from dataclasses import dataclass
from typing import Any

import click

import slopewise as sw
from slopewise.cli.data import source_options
from slopewise.cli.options import Command, choice, combined
from slopewise.typing import StdErrors

ONE_FIT = ("std_errors", "lags", "cluster", "absorb", "remedied", "saved", "summary")
"""The options that a fit for each group does not take."""

_WEIGHT_RULE = re.compile(r"1/x(?:(?:\^|\*\*)?(\d+(?:\.\d+)?))?")


@dataclass(frozen=True, slots=True)
class ModelOptions:
    data: "sw.Source | None"
    formula: str | None
    y: str | None
    x: tuple[str, ...]
    weights: object
    intercept: bool
    degree: int
    std_errors: StdErrors
    lags: int | None = None
    cluster: str | None = None
    absorb: str | None = None
    remedied: int | None = None
    saved: str | None = None
    """The path of a saved fit, which stands in for all the rest."""
    summary: str | None = None
    """Summary figures, which do so too."""

    @property
    def has_terms(self) -> bool:
        """Whether any option says what to fit."""
        given = (
            self.formula,
            self.y,
            self.x,
            self.weights,
            self.lags,
            self.cluster,
            self.absorb,
            self.remedied,
        )
        is_usual = self.intercept and self.degree == 1 and self.std_errors == "classical"
        return any(value not in (None, ()) for value in given) or not is_usual

    @property
    def has_fit(self) -> bool:
        return any(given is not None for given in (self.data, self.saved, self.summary))

    def fit(self) -> "sw.Fit":
        if self.summary is not None:
            if self.data is not None or self.saved is not None or self.has_terms:
                raise click.UsageError(
                    "--summary gives a line with an intercept, in place of the data. It takes no "
                    "file, and none of the model's options."
                )
            return _fit_to_figures(self.summary)
        if self.saved is not None:
            if self.data is not None or self.has_terms:
                raise click.UsageError(
                    "--model stands in for the data and the model's options. To add rows to a "
                    "saved fit, use slopewise fit DATA --update FILE."
                )
            return sw.load(self.saved)
        fit = sw.fit(
            **self.terms(),
            std_errors=self.std_errors,
            lags=self.lags,
            cluster=self.cluster,
            absorb=self.absorb,
        )
        return fit if self.remedied is None else fit.remedied(self.remedied)

    def terms(self) -> dict[str, Any]:
        """The arguments that one fit shares with a fit for each group."""
        if self.data is None:
            raise click.UsageError(
                "Give the data: a file, or - for standard input. Or give a saved fit as --model."
            )
        if (self.formula is None) == (self.y is None) or (self.formula and self.x):
            raise click.UsageError("Give the columns as -y and -x, or else give --formula.")
        names = "data", "formula", "y", "weights", "intercept", "degree"
        x = self.x[0] if len(self.x) == 1 else list(self.x) or None
        return {name: getattr(self, name) for name in names} | {"x": x}

    def line(self, purpose: str) -> dict[str, Any]:
        """The arguments ``data``, ``y`` and ``x``, for a purpose that takes a plain line only."""
        plain = self.intercept and self.degree == 1 and self.std_errors == "classical"
        others = self.lags, self.saved, self.summary, self.cluster, self.absorb, self.remedied
        plain = plain and all(value is None for value in others)
        if self.data is None or self.y is None or len(self.x) != 1 or self.formula or not plain:
            raise click.UsageError(
                f"{purpose} takes the data, -y and one -x, "
                "and none of --formula, --degree, --no-intercept, --std-errors, --cluster, "
                "--absorb, --remedied and --model."
            )
        return {"data": self.data, "y": self.y, "x": self.x[0]}

    def grouped(self, by: tuple[str, ...]) -> dict[str, Any]:
        """The arguments of a function that gives a line for each group."""
        return self.line("--by") | {"by": by, "weights": self.weights}


def _weights(context: click.Context, option: click.Parameter, text: str | None) -> object:
    rule = _WEIGHT_RULE.fullmatch(text or "")
    return sw.inverse_x(power=float(rule[1] or 1)) if rule else text


_options = combined(
    click.option("-y", metavar="COLUMN", help="The response, by name or by number from 1."),
    click.option("-x", metavar="COLUMN", multiple=True, help="A predictor. Repeat for several."),
    click.option("--formula", help="In place of -y and -x, such as 'log(y) ~ x + C(group)'."),
    click.option(
        "--weights",
        metavar="COLUMN|RULE",
        callback=_weights,
        help="A column of 1/variance, or the rule 1/x or 1/x^2.",
    ),
    click.option("--intercept/--no-intercept", default=True, help="Without, fit through 0."),
    click.option("--degree", type=click.IntRange(1), default=1, help="Fit a polynomial."),
    click.option(
        "--std-errors",
        type=choice(StdErrors),
        default="classical",
        help="hc3 and hc1 allow for unequal variance, hac also for autocorrelation.",
    ),
    click.option(
        "--lags", type=click.IntRange(0), help="For hac: plain Newey-West, over so many neighbours."
    ),
    click.option(
        "--cluster", metavar="COLUMN", help="Allow for correlation within these sets of rows."
    ),
    click.option(
        "--absorb", metavar="COLUMN", help="Give each of its levels an intercept, unreported."
    ),
    click.option(
        "--remedied",
        metavar="N",
        type=click.IntRange(0),
        help="Use the fit of this remedy. The best is 0.",
    ),
    click.option("--model", "saved", metavar="FILE", help="A saved fit, in place of the data."),
    click.option(
        "--summary",
        metavar="NAME=VALUE,...",
        help="In place of data: n, mean_x, mean_y, and either ss_x, ss_y, scp_xy or sd_x, sd_y, r; "
        "or n, sum_x, sum_y, sum_xx, sum_yy, sum_xy.",
    ),
)


def model_options(command: Command) -> Command:
    """Give a command ``model``, the ``ModelOptions``."""

    @functools.wraps(command)
    def with_model(**options: Any) -> Any:
        given = {name: options.pop(name) for name in ModelOptions.__dataclass_fields__}
        return command(model=ModelOptions(**given), **options)

    return _options(source_options(with_model))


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
