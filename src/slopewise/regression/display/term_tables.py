"""The tables about a model's terms, with what each means."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl

from slopewise.regression.display.findings import collinearity_in_words
from slopewise.regression.estimates.bootstrap import Bootstrap
from slopewise.regression.estimates.terms.combinations import Combination
from slopewise.regression.estimates.terms.inflation import LEAST_INFLATION, inflated
from slopewise.regression.estimates.terms.term_tests import term_table
from slopewise.regression.model.model import Model
from slopewise.show.elements import Elements, Grid, Heading, Paragraph
from slopewise.show.grids import RELATIONS, SIDES, anova_grid, grid_of
from slopewise.show.group_summary import ADJUSTMENTS
from slopewise.show.numbers import (
    UNDEFINED,
    Rounded,
    aligned,
    in_a_list,
    number,
    p_value,
    percent,
    share,
)
from slopewise.show.renderers.text import fits
from slopewise.sources.cells.series import from_days
from slopewise.spec.formulas.spelling import formula_text
from slopewise.typing import Alternative

_MOST_MEANS_NAMED = 4
_FEW_UNITS = 30


def terms_section(model: Model, *, has_checks: bool) -> Elements:
    """For the summary of a model of several terms. The checks tell of collinearity, if they ran."""
    if len(model.spec.whole_terms) < 2 or model.spec.powers is not None:
        return []
    elements = term_tests_document(term_table(model), model, sequential=False)
    if not has_checks and (found := inflated(model)):
        elements.append(Paragraph(f"A note on collinearity. {collinearity_in_words(model, found)}"))
    return elements


def term_tests_document(table: pl.DataFrame, model: Model, sequential: bool) -> Elements:
    title = "Each term, after the others (type II)"
    if sequential:
        title = "Each term, after those above it (type I)"
    columns: dict[str, Sequence[str]] = {
        "Term": table["term"].to_list(),
        "df": [f"{df:,}" for df in table["df"]],
        "Sum of sq.": aligned(table["ss"], 5),
        "F" if model.std_errors == "classical" else "Wald's F": [
            cell or UNDEFINED for cell in aligned(table["statistic"], 4)
        ],
        "p": list(map(p_value, table["p_value"])),
        "Partial R²": [
            UNDEFINED if r is None else Rounded.of(f"{r:.4f}", r) if r < 0.999 else share(r)
            for r in table["partial_r_squared"]
        ],
        "VIF": [
            Rounded.of(f"{vif:.2f}", vif) if vif < 1e4 else number(vif, 3) for vif in table["vif"]
        ],
    }
    names = Counter(name for term in model.spec.whole_terms for name in term.names)
    shares = [any(names[name] > 1 for name in term.names) for term in model.spec.whole_terms]
    notes = []
    if (table["vif"].filter(shares) > LEAST_INFLATION).any() and not inflated(model):
        notes.append("Terms that share a variable inflate each other's VIF, which does no harm.")
    if model.spec.cluster is not None and table["statistic"].has_nulls():
        notes.append(
            "A test is undefined where the clusters are too few for a term and its interactions."
        )
    if model.spec.cluster is not None and model.std_errors != "hc1" and (table["df"] > 1).any():
        notes.append("The p-values are by Hotelling's distribution, which allows for few clusters.")
    if sequential and model.std_errors == "classical":
        notes.append(
            f"SSE = {number(model.sse)} on {model.df_error:,} df, MSE = {number(model.mse)}."
        )
    return [Heading(title), Grid.of(columns), *([Paragraph(" ".join(notes))] if notes else [])]


def anova_document(table: pl.DataFrame) -> Elements:
    return [Heading("Analysis of variance"), anova_grid(table)]


def contrast_document(
    table: pl.DataFrame,
    model: Model,
    parts: tuple[Combination, Combination | None],
    null: float,
    alternative: Alternative,
    level: float,
) -> Elements:
    above, below = (part and _in_symbols(part) for part in parts)
    name = above if below is None else f"({above}) / ({below})"
    method = "" if below is None else f" ({table['method'][0]})"
    hypotheses = (
        f"The test is of {null:.15g}, against a value {RELATIONS[alternative]} {null:.15g}."
    )
    title = f"{name}, with {percent(level)} {SIDES[alternative]}{method}"
    return _marginal(table.drop("method"), title, 0, [hypotheses])


def _in_symbols(combination: Combination) -> str:
    if isinstance(combination, str):
        return combination
    terms = (f"{k:+.15g} {name}" for name, k in combination.items())
    return re.sub(r"(?<=[-+] )1 ", "", " ".join(f"{t[0]} {t[1:]}" for t in terms)).removeprefix(
        "+ "
    )


def means_document(table: pl.DataFrame, model: Model, by: Sequence[str], level: float) -> Elements:
    title = f"Mean {model.spec.response} by {in_a_list([*by])}, with {percent(level)} limits"
    return _marginal(table, title, len(by), _conditions(model, by))


def differences_document(
    table: pl.DataFrame, model: Model, of: list[str], by: list[str], level: float, adjust: str
) -> Elements:
    within = f" in each level of {in_a_list(by)}" if by else ""
    title = (
        f"Differences in mean {model.spec.response} by {in_a_list(of)}{within}, as first − second"
    )
    method = "Tukey" if adjust == "tukey" else ADJUSTMENTS[adjust]
    family = (
        f"P-values are adjusted for all the pairs{within} ({method}), and the {percent(level)} "
        f"limits hold together ({method if adjust == 'tukey' else 'Bonferroni'})."
    )
    shown = table.drop("statistic", "p_value")
    return _marginal(shown, title, 2 + len(by), [family, *_conditions(model, of + by)])


def slopes_document(
    table: pl.DataFrame, model: Model, along: str, by: Sequence[str], level: float
) -> Elements:
    title = (
        f"The slope of {model.spec.response} on {along}{f' by {in_a_list([*by])}' if by else ''}, "
        f"with {percent(level)} limits"
    )
    return _marginal(table, title, len(by), _conditions(model, by, is_slope=True))


def bootstrap_document(
    table: pl.DataFrame, model: Model, found: Bootstrap, runs: int, seed: int, level: float
) -> Elements:
    cluster = model.spec.cluster
    units = f"{found.units:,} {'rows' if cluster is None else f'clusters of {cluster}'}"
    notes = [f"Each of {runs:,} runs drew {units} with replacement, from seed {seed}."]
    if cluster is not None:
        notes.append("The limits are widened for so few clusters, by the jackknife.")
    elif model.spec.absorb is not None:
        notes.append("Where levels have few rows, the limits are too wide: cluster by them.")
    if found.units < _FEW_UNITS:
        notes.append("With so few, they cover less often than they claim.")
    if found.lost:
        notes.append(f"Up to {found.lost:,} could not estimate some coefficient, and do not count.")
    if table["std_error"].has_nulls():
        notes.append("A coefficient that rests on one row or cluster has no limits.")
    title = f"{formula_text(model.spec)}, with {percent(level)} bootstrap limits (BCa)"
    return [Heading(title), grid_of(table), Paragraph(" ".join(notes))]


def _marginal(table: pl.DataFrame, title: str, labels: int, notes: list[str]) -> Elements:
    grid = grid_of(table, labels=labels)
    grid = grid if fits(grid) else grid_of(table, labels=labels, digits=4)
    return [Heading(title), grid, *([Paragraph(" ".join(notes))] if notes else [])]


def _conditions(model: Model, by: Sequence[str], *, is_slope: bool = False) -> list[str]:
    """Where the other predictors stand, and whether that matters."""
    spec, notes = model.spec, []
    fixed = {*by}.union(*(term.names for term in spec.whole_terms if term.label in by))
    if means := [_at_its_mean(model, name) for name in spec.variables if name not in fixed]:
        named = f": {', '.join(means)}" if len(means) <= _MOST_MEANS_NAMED else ""
        notes.append(f"Numbers are at their means{named}.")
    if others := [name for name in (*spec.categories, spec.absorb) if name and name not in by]:
        notes.append(f"The levels of {in_a_list(others)} count equally.")
    partners = {name for term in spec.whole_terms if term.names & fixed for name in term.names}
    if not is_slope and (partners := partners - fixed):
        notes.append(
            f"The levels compare differently at other values of {in_a_list(sorted(partners))}."
        )
    if model.intercepts is not None and model.std_errors != "classical":
        notes.append("Absorbed intercepts have no robust errors, so only contrasts have limits.")
    return notes


def _at_its_mean(model: Model, name: str) -> str:
    mean, clock = model.means[name], model.spec.clocks.get(name)
    return (
        f"{name} {number(mean) if clock is None else from_days(name, np.array([mean]), clock)[0]}"
    )
