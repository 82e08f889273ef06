"""A table with a row for each group, in words."""

import polars as pl

from slopewise.advice import Option
from slopewise.show.elements import Elements, Heading, Paragraph
from slopewise.show.grids import grid_of
from slopewise.show.numbers import counted, percent

MOST_GROUPS_SHOWN = 50
_ADJUSTMENTS = {"holm": "Holm", "bh": "Benjamini-Hochberg", "bonferroni": "Bonferroni"}


def groups_document(table: pl.DataFrame, title: str, level: float, adjust: str) -> Elements:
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
    estimates = table["slope" if "slope" in table.columns[keys:] else "estimate"]
    failed = table["status"].filter(estimates.is_null()).value_counts().sort("status")
    notes += [f"No result for {counted(n, 'group')}: {status}." for status, n in failed.rows()]
    part = f"The first {MOST_GROUPS_SHOWN} groups are shown. " if len(table) > len(shown) else ""
    return [
        Heading(title),
        grid_of(pl.DataFrame(columns), labels=keys, null=""),
        Paragraph(" ".join(notes)),
        Paragraph(
            f"{part}For every group and column, export the table with ",
            Option("format", "csv"),
            ".",
        ),
    ]
