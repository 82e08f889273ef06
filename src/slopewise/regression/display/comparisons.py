"""Comparisons of models, and of the lines of groups, in words."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from slopewise.errors import require_probability
from slopewise.inference.records import Test
from slopewise.show.elements import Elements, Grid, Heading, Paragraph
from slopewise.show.grids import grid_of, statistic_in_words
from slopewise.show.numbers import aligned, counted, in_a_list, percent
from slopewise.spec.spec import Spec, WholeTerm


def lines_document(
    table: pl.DataFrame, spec: Spec, unlabelled: int, alpha: float = 0.05
) -> Elements:
    require_probability("alpha", alpha)
    slopes, intercepts, lines = (p is not None and p <= alpha for p in table["p_value"])
    if slopes:
        verdict = "the slopes differ, so the test of intercepts, which supposes one slope, is moot"
    elif intercepts:
        verdict = "there is no sign that the slopes differ, but parallel lines differ in height"
    elif lines:
        verdict = "the lines differ, though it is not clear whether in slope or in height"
    else:
        verdict = "there is no sign that the slopes or the intercepts differ"
    dropped = f" That is without {counted(unlabelled, 'row')} of no group." if unlabelled else ""
    return [
        Heading(f"Lines of {spec.response} on {spec.columns[0]}, by {' and '.join(spec.by)}"),
        grid_of(table)._replace(header=["Hypothesis", "df", "Error df", "F", "p"]),
        Paragraph(f"At the {percent(alpha)} level, {verdict}.{dropped}"),
    ]


def comparison_document(test: Test, reduced: str, full: str, alpha: float) -> Elements:
    document: Elements = [Heading(test.method[0].upper() + test.method[1:])]
    if test.sse_full is not None and test.df is not None and test.df_numerator is not None:
        dfs = [f"{test.df + test.df_numerator:.0f}", f"{test.df:.0f}"]
        sse = aligned([test.sse_reduced, test.sse_full])
        columns = {"": ["Reduced", "Full"], "Model": [reduced, full], "SSE": sse, "df": dfs}
        document.append(Grid.of(dict(columns), labels=2))
    verdict = "is rejected" if test.rejects(alpha=alpha) else "is not rejected"
    sentence = f"{statistic_in_words(test)}. At the {percent(alpha)} level, “{reduced}” {verdict}."
    return [*document, Paragraph(sentence)]


def formula_of(spec: Spec) -> str:
    """Such as ``Volume ~ Girth + Height``."""
    labels = [term.label for term in spec.whole_terms]
    labels += [] if spec.absorb is None else [f"C({spec.absorb})"]
    return f"{spec.response} ~ {' + '.join(labels if spec.intercept else ['0', *labels]) or 1}"


def without_terms(spec: Spec, terms: list[WholeTerm]) -> tuple[str, str]:
    """The hypothesis of the test of some terms, in words, and the model."""
    higher = [other.label for other in spec.containing(terms)]
    apart = f" (apart from {in_a_list(higher)})" if higher else ""
    return f"no effect of {' or '.join(term.label for term in terms)}{apart}", formula_of(spec)


def hypothesis_in_words(hypothesis: Any) -> str:
    if not isinstance(hypothesis, Mapping):
        return "Cβ = d"
    return ", ".join(f"{term} = {float(value):.15g}" for term, value in hypothesis.items())
