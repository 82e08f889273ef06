"""What a reader with one minute should take away: the answer, its key figures and its cautions."""

import math
from typing import Literal, NamedTuple

import polars as pl

from slopewise.regression.display.findings import TITLES
from slopewise.regression.display.summary import meaning, share
from slopewise.regression.estimates.anova import overall_f_test
from slopewise.regression.model.model import Model
from slopewise.show.numbers import digits_to_resolve, number, p_equals, p_value, percent
from slopewise.spec.points import from_days

_MOST_RANGES = 6


class Tile(NamedTuple):
    label: str
    value: str
    detail: str


class Mark(NamedTuple):
    status: Literal["concern", "clear", "unknown", "note"]
    title: str
    finding: str


class Caution(NamedTuple):
    lead: str
    text: str


def card(checks: pl.DataFrame) -> list[Mark]:
    """Only a check that looked and saw nothing is marked as clear."""
    if checks["finding"].n_unique() == 1:
        return [Mark("note", "All checks", checks["finding"][0])]
    marks = []
    for name, concern, finding in checks.select("check", "concern", "finding").rows():
        mark = Mark("note", TITLES[name], finding.replace("p = ", "p\u00a0=\u00a0"))
        if concern:
            mark = mark._replace(status="concern")
        elif finding.startswith("No sign"):
            mark = mark._replace(status="clear")
        elif finding.startswith(("Cannot tell", "Not assessed")):
            mark = mark._replace(status="unknown")
        marks.append(mark)
    return marks


def answer(model: Model, checks: list[Mark], level: float) -> list[str]:
    """What the fit says, how strong the evidence is, and whether to trust it."""
    effects = _effects(model) or meaning(model, level)
    return [*effects, *_evidence(model, level), *_trust(model, checks)]


def tiles(model: Model, level: float) -> list[Tile]:
    design, found = model.design, []
    if model.df_regression <= 1:
        last = model.coefficient(-1)
        digits = 6 if model.is_perfect else digits_to_resolve(last.estimate, last.std_error) - 2
        low, high = (number(end, digits) for end in last.interval(level=level))
        limits = f"{percent(level)} interval {low} to {high}" if last.std_error > 0 else ""
        found.append(
            Tile("Slope" if design.terms else "Mean", number(last.estimate, digits), limits)
        )
    if design.terms and not model.is_perfect:
        null = "of no slope" if model.df_regression == 1 else "that no term matters"
        found.append(
            Tile("p-value", p_value(overall_f_test(model).p_value), f"for the test {null}")
        )
    if design.terms and design.intercept:
        found.append(Tile("R²", share(model.r_squared), "share of the variation explained"))
    scatter = "typical miss at weight 1" if model.is_weighted else "typical distance from the fit"
    return [*found, Tile("s", number(model.sigma, 4), scatter)]


def cautions(model: Model, points: int) -> list[Caution]:
    """Those that apply to this fit, with predictions at so many points."""
    design = model.design
    if not design.terms:
        return []
    x = design.variables[0] if len(design.variables) == 1 else "a predictor"
    found = [*_on_r_squared(model), *_on_range(model)]
    found.append(
        Caution(
            "A slope does not show cause.",
            f"Unless an experiment set the values of {x}, something else may be moving both it "
            f"and {design.response}.",
        )
    )
    if model.p > 1 or points > 1:
        found.append(
            Caution(
                "Each interval holds on its own.",
                "The chance that several all hold is lower. For a family of statements use "
                "simultaneous='bonferroni', or the Working-Hotelling band for mean responses.",
            )
        )
    if model.df_regression == 1 and design.variables and model.clocks[0] is None:
        found.append(
            Caution(
                f"Error in measuring {x} flattens the slope.",
                "If that error is not small beside its spread, use sw.deming.",
            )
        )
    return found


def in_a_list(words: list[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def _effects(model: Model) -> list[str]:
    """The slopes of a few plain predictors, which one sentence can hold."""
    design = model.design
    if not 1 < len(design.terms) <= 3 or design.terms != design.variables or model.ssto == 0:
        return []
    effects = [
        f"{'falls' if slope < 0 else 'rises'} by {number(abs(slope), 4)} "
        f"per {'day' if clock else f'unit of {term}'}"
        for term, slope, clock in zip(
            design.terms, model.estimates[design.intercept :].tolist(), model.clocks, strict=False
        )
    ]
    return [f"On average, {design.response} {in_a_list(effects)}, each with the rest held fixed."]


def _evidence(model: Model, level: float) -> list[str]:
    design = model.design
    if model.is_perfect:
        return ["Every row lies on the fit, so there is no scatter by which to judge it."]
    if not design.terms or math.isnan(p := overall_f_test(model).p_value):
        return []
    strength = "Chance alone would rarely give" if p <= 1 - level else "Chance alone could give"
    text = f"{strength} a relation this strong ({p_equals(float(f'{p:.2g}'))})"
    if design.intercept:
        explained = f"{model.r_squared:.0%}".replace("100%", "over 99%")
        explained = "under 1%" if model.r_squared < 0.01 else explained
        text += f", and the fit explains {explained} of the variation in {design.response}"
    return [text + "."]


def _trust(model: Model, checks: list[Mark]) -> list[str]:
    if not checks:
        return ["The assumptions cannot be checked without the rows."]
    if model.is_perfect:
        return []
    if all(mark.status == "unknown" for mark in checks):
        return ["There are too few rows to check the assumptions behind this."]
    concerns = [mark.title.lower() for mark in checks if mark.status == "concern"]
    if not concerns:
        weak = f", though {model.n} rows can reveal little" * (model.n < 20)
        return [f"The checks raise no concern{weak}."]
    return [f"But the checks raise a concern: see {in_a_list(concerns)} below."]


def _on_r_squared(model: Model) -> list[Caution]:
    if math.isnan(model.r_squared):
        return []
    if model.r_squared < 0.5:
        lead = "A low R² does not show that there is no relation."
        return [Caution(lead, "The relation may be curved, or real but small beside the scatter.")]
    return [
        Caution(
            "A high R² shows neither a good fit nor useful predictions.",
            "Judge the fit by its residuals, and predictions by the width of their intervals.",
        )
    ]


def _on_range(model: Model) -> list[Caution]:
    lead, variables = "Outside the data, the fit is a guess.", model.design.variables
    if model.dataset is None:
        return [Caution(lead, "Summary figures do not say what range of x the data covered.")]
    ranges = [
        f"{name} from {' to '.join(_ends(model, j))}"
        for j, name in enumerate(variables[:_MOST_RANGES])
    ]
    ranges += ["and so on"] * (len(variables) > _MOST_RANGES)
    together = ", as is a combination of values that never occurs" * (len(variables) > 1)
    text = f"The data cover {', '.join(ranges)}. Anything beyond is extrapolation{together}."
    return [Caution(lead, text)] * bool(variables)


def _ends(model: Model, j: int) -> list[str]:
    ends, clock = model.limits[:, j], model.clocks[j]
    if clock is not None:
        return [str(end).removesuffix(" 00:00:00") for end in from_days("", ends, clock)]
    least, greatest = ends.tolist()
    digits = digits_to_resolve(greatest, greatest - least)
    return [number(least, digits), number(greatest, digits)]
