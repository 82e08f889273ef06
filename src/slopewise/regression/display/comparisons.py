"""Tables of groups, and comparisons of models, in words."""

import polars as pl

from slopewise.inference.records import Test
from slopewise.show.document import Document, Grid, Heading, Paragraph
from slopewise.show.numbers import aligned, counted, percent
from slopewise.show.tables import grid_of, statistic_in_words

MOST_GROUPS_SHOWN = 50
_ADJUSTMENTS = {"holm": "Holm", "bh": "Benjamini-Hochberg", "bonferroni": "Bonferroni"}


def groups_document(table: pl.DataFrame, title: str, level: float, adjust: str) -> Document:
    """The main columns of the first groups, and an account of the rest."""
    keys = table.columns.index("n")
    main = ["n", "slope", "estimate", "conf_low", "conf_high", "p_adjusted", "r_squared"]
    shown = table.head(MOST_GROUPS_SHOWN)
    columns = [*shown[:, :keys], *(shown[name] for name in main if name in table.columns[keys:])]
    notes = [
        f"{counted(len(table), 'group')}; {counted(int(table['n'].sum()), 'row')} used, "
        f"{table['n_dropped'].sum() or 'none'} dropped. Limits are {percent(level)} for each group "
        f"alone; p-values are adjusted over the groups ({_ADJUSTMENTS[adjust]})."
    ]
    failed = table["status"].filter(table["status"] != "ok").value_counts().sort("status")
    notes += [f"No result for {counted(n, 'group')}: {status}." for status, n in failed.rows()]
    part = f"The first {MOST_GROUPS_SHOWN} groups are shown. " * (len(table) > len(shown))
    return [
        Heading(title),
        grid_of(pl.DataFrame(columns), labels=keys, null=""),
        Paragraph(" ".join(notes)),
        Paragraph(f"{part}For every group and column, use --format csv."),
    ]


def lines_document(table: pl.DataFrame, title: str, alpha: float) -> Document:
    slopes, intercepts, _ = (p is not None and p <= alpha for p in table["p_value"])
    if slopes:
        verdict = "the slopes differ, so the test of intercepts, which supposes one slope, is moot"
    elif intercepts:
        verdict = "there is no sign that the slopes differ, but parallel lines differ in height"
    else:
        verdict = "there is no sign that the slopes or the intercepts differ"
    return [
        Heading(title),
        grid_of(table)._replace(header=["Hypothesis", "df", "Error df", "F", "p"]),
        Paragraph(f"At the {percent(alpha)} level, {verdict}."),
    ]


def comparison_document(test: Test, reduced: str, full: str, alpha: float) -> Document:
    document: Document = [Heading(test.method[0].upper() + test.method[1:])]
    if test.sse_full is not None and test.df is not None and test.df_numerator is not None:
        dfs = [f"{test.df + test.df_numerator:.0f}", f"{test.df:.0f}"]
        sse = aligned([test.sse_reduced, test.sse_full])
        columns = {"": ["Reduced", "Full"], "Model": [reduced, full], "SSE": sse, "df": dfs}
        document.append(Grid.of(dict(columns), labels=2))
    verdict = "is rejected" if test.rejects(alpha=alpha) else "is not rejected"
    sentence = f"{statistic_in_words(test)}. At the {percent(alpha)} level, {reduced} {verdict}."
    return [*document, Paragraph(sentence)]
