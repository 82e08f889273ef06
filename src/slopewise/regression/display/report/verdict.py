"""What a reader with one minute should take away: the answer, its key figures and its cautions."""

import math
from typing import Literal, NamedTuple

from slopewise.advice import Option, Words
from slopewise.regression.checks.verdicts import FEWEST_DF, Verdict
from slopewise.regression.display.findings import TITLES, Findings
from slopewise.regression.display.meaning import meaning
from slopewise.regression.display.summary import equation, rows_used
from slopewise.regression.estimates.anova import relation_test
from slopewise.regression.model.model import Model
from slopewise.show.elements import Elements, Heading, Paragraph
from slopewise.show.numbers import (
    digits_to_resolve,
    in_a_list,
    number,
    p_roughly,
    p_value,
    percent,
    share,
)
from slopewise.sources.cells.series import from_days

_MOST_RANGES = 6

Mark = Literal["concern", "clear", "unknown", "note"]
_MARKS: dict[Verdict, Mark] = {
    "concern": "concern",
    "no sign": "clear",
    "cannot tell": "unknown",
    "note": "note",
    "allowed for": "note",
}


class Tile(NamedTuple):
    label: str
    value: str
    detail: str


class CardLine(NamedTuple):
    status: Mark
    title: str
    finding: str


class Caution(NamedTuple):
    lead: str
    words: Words


def card(findings: Findings) -> list[CardLine]:
    if findings.is_perfect:
        return [CardLine("note", "All checks", findings.texts[0])]
    return [
        CardLine(_MARKS[check.verdict], TITLES[check.name], text.replace("p = ", "p\u00a0=\u00a0"))
        for check, text in zip(findings.checks, findings.texts, strict=True)
    ]


def answer(model: Model, checks: list[CardLine], level: float) -> Words:
    """What the fit says, how strong the evidence is, and whether to trust it."""
    effects = (word for paragraph in meaning(model, level) for word in (*paragraph.words, " "))
    return *effects, " ".join([*_evidence(model, level), *_trust(model, checks)])


def brief_document(
    model: Model, findings: Findings | None, level: float, has_rows: bool
) -> Elements:
    words = answer(model, [] if findings is None else card(findings), level)
    if findings is None and has_rows:
        words = (
            *words[:-1],
            " ".join([*_evidence(model, level), "So many rows are checked only on request."]),
        )
    opening: Elements = [Heading(equation(model)), Paragraph(*words), Paragraph(rows_used(model))]
    return opening if findings is None else opening + findings.elements()


def tiles(model: Model, level: float) -> list[Tile]:
    spec, found = model.spec, []
    if model.df_regression <= 1:
        last = model.coefficient(-1)
        digits = 6 if model.is_perfect else digits_to_resolve(last.estimate, last.std_error) - 2
        low, high = (number(end, digits) for end in last.interval(level=level))
        limits = f"{percent(level)} interval {low} to {high}" if last.std_error > 0 else ""
        found.append(
            Tile("Slope" if spec.columns else "Mean", number(last.estimate, digits), limits)
        )
    if not model.is_perfect and (test := relation_test(model)) is not None:
        null = "of no slope" if model.df_regression == 1 else "that no term matters"
        found.append(Tile("p-value", p_value(test.p_value), f"for the test {null}"))
    if spec.columns and spec.intercept:
        explained = f"share of the variation{_within(model)} explained"
        found.append(Tile("R²", share(model.r_squared_within), explained))
    scatter = "typical miss at weight 1" if model.is_weighted else "typical distance from the fit"
    return [*found, Tile("s", number(model.sigma, 4), scatter)]


def cautions(model: Model, points: int) -> list[Caution]:
    """The cautions that apply to this fit, with predictions at so many points."""
    spec = model.spec
    if not spec.columns:
        return []
    x = spec.variables[0] if len(spec.variables) == 1 else "a predictor"
    found = [*_on_r_squared(model), *_on_range(model)]
    found.append(
        Caution(
            "A slope does not show cause.",
            (
                f"Unless an experiment set the values of {x}, something else may be moving both it "
                f"and {spec.response}.",
            ),
        )
    )
    if model.p > 1 or points > 1:
        found.append(
            Caution(
                "Each interval holds on its own.",
                (
                    "The chance that several all hold is lower. For a family of statements use ",
                    Option("simultaneous", "bonferroni"),
                    ", or the Working-Hotelling band for mean responses.",
                ),
            )
        )
    if model.df_regression == 1 and spec.variables and model.spec.x_clock is None:
        found.append(
            Caution(
                f"Error in measuring {x} flattens the slope.",
                (
                    "If that error is not small beside its spread, use ",
                    Option("deming", is_function=True),
                    ".",
                ),
            )
        )
    return found


def _evidence(model: Model, level: float) -> list[str]:
    spec = model.spec
    if model.is_perfect:
        return ["Every row lies on the fit, so there is no scatter by which to judge it."]
    if (test := relation_test(model)) is None or math.isnan(p := test.p_value):
        return []
    strength = "Chance alone would rarely give" if p <= 1 - level else "Chance alone could give"
    text = f"{strength} a relation this strong ({p_roughly(p)})"
    if spec.intercept:
        part = model.r_squared_within
        explained = "over 99%" if part >= 0.995 else "under 1%" if part < 0.01 else f"{part:.0%}"
        text += f", and the fit explains {explained} of the variation in {spec.response}"
    return [f"{text}{_within(model)}."]


def _within(model: Model) -> str:
    return "" if model.spec.absorb is None else f" within each {model.spec.absorb}"


def _trust(model: Model, checks: list[CardLine]) -> list[str]:
    if not checks:
        return ["The assumptions cannot be checked without the rows."]
    if model.is_perfect:
        return []
    if not {"clear", "concern"} & {mark.status for mark in checks} and model.df_error < FEWEST_DF:
        return ["There are too few rows to check the assumptions behind this."]
    concerns = [mark.title.lower() for mark in checks if mark.status == "concern"]
    if not concerns:
        weak = f", though {model.n} rows can reveal little" if model.n < 20 else ""
        return [f"The checks raise no concern{weak}."]
    return [f"But the checks raise a concern: see {in_a_list(concerns)} below."]


def _on_r_squared(model: Model) -> list[Caution]:
    if math.isnan(model.r_squared):
        return []
    if model.r_squared_within < 0.5:
        lead = "A low R² does not show that there is no relation."
        return [
            Caution(lead, ("The relation may be curved, or real but small beside the scatter.",))
        ]
    return [
        Caution(
            "A high R² shows neither a good fit nor useful predictions.",
            ("Judge the fit by its residuals, and predictions by the width of their intervals.",),
        )
    ]


def _on_range(model: Model) -> list[Caution]:
    lead, variables = "Outside the data, the fit is a guess.", model.spec.variables
    if model.is_from_figures:
        return [Caution(lead, ("Summary figures do not say what range of x the data covered.",))]
    ranges = [
        f"{name} from {' to '.join(_ends(model, j))}"
        for j, name in enumerate(variables[:_MOST_RANGES])
    ]
    if len(variables) > _MOST_RANGES:
        ranges.append("and so on")
    together = ", as is a combination of values that never occurs" if variables[1:] else ""
    text = f"The data cover {', '.join(ranges)}. Anything beyond is extrapolation{together}."
    return [Caution(lead, (text,))] if variables else []


def _ends(model: Model, j: int) -> list[str]:
    ends, clock = model.limits[:, j], model.spec.clocks.get(model.spec.variables[j])
    if clock is not None:
        return [str(end).removesuffix(" 00:00:00") for end in from_days("", ends, clock)]
    least, greatest = ends.tolist()
    digits = digits_to_resolve(greatest, greatest - least)
    return [number(least, digits), number(greatest, digits)]
