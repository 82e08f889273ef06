"""A table with a row for each group, in words."""

import numpy as np
import polars as pl

from slopewise.advice import Option
from slopewise.show.elements import Elements, Heading, Paragraph
from slopewise.show.grids import grid_of
from slopewise.show.numbers import counted, percent

MOST_ROWS_SHOWN = 50
ADJUSTMENTS = {"holm": "Holm", "bh": "Benjamini-Hochberg", "bonferroni": "Bonferroni"}


def groups_document(
    table: pl.DataFrame, title: str, level: float, adjust: str, dropped: int
) -> Elements:
    """The main columns of the first groups, and an account of the rest.

    The table has a row for each group, or for each group and term.
    """
    keys = table.columns.index("n")
    terms = 1 if "n_dropped" in table.columns[keys:] else max(table["term"].n_unique(), 1)
    main = ["n", "slope", "estimate", "conf_low", "conf_high", "p_adjusted", "r_squared"]
    shown, groups = table.head(max(MOST_ROWS_SHOWN // terms, 1) * terms), table[::terms]
    columns = [*shown[:, :keys], *(shown[name] for name in main if name in table.columns[keys:])]
    notes = [
        f"{counted(len(groups), 'group')}; {counted(int(groups['n'].sum()), 'row')} used, "
        f"{dropped or 'none'} dropped. Limits are {percent(level)} for each group "
        f"alone; p-values are adjusted over the groups ({ADJUSTMENTS[adjust]})."
    ]
    is_null = table["slope" if "slope" in table.columns[keys:] else "estimate"].is_null()
    rows = pl.DataFrame({"status": table["status"], "group": np.arange(len(table)) // terms})
    failed = rows.filter(is_null).group_by("status").agg(pl.col("group").n_unique(), pl.len())
    notes += [
        f"{'No result' if nulls == n * terms else 'Only some terms'} for {counted(n, 'group')}: "
        f"{status}."
        for status, n, nulls in failed.sort("status").rows()
    ]
    part = f"The first {len(shown) // terms} groups are shown. " if len(table) > len(shown) else ""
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
