"""The tables of results, as grids for people."""

import polars as pl

from slopewise.inference.records import Test
from slopewise.inference.sentences import symbol_and_dfs
from slopewise.show.elements import Grid
from slopewise.show.numbers import (
    DIGITS,
    UNDEFINED,
    Rounded,
    aligned,
    digits_to_resolve,
    number,
    p_equals,
    p_value,
    percent,
)
from slopewise.show.renderers.text import fits

_ON_THE_ESTIMATES_SCALE = ("estimate", "conf_low", "conf_high")
_MAIN = (*_ON_THE_ESTIMATES_SCALE, "slope", "p_value", "p_adjusted")
RELATIONS = {"two-sided": "≠", "less": "<", "greater": ">"}
SIDES = {"two-sided": "limits", "less": "upper bounds", "greater": "lower bounds"}


def grid_of(
    table: pl.DataFrame, *, labels: int = 1, null: str = UNDEFINED, digits: int = DIGITS
) -> Grid:
    """Any table of results under its own column names. The first ``labels`` columns are keys."""
    others = max(digits - 1, 4)
    if {"estimate", "std_error"} <= set(table.columns) and table["estimate"].dtype.is_float():
        digits += (
            max(map(digits_to_resolve, table["estimate"], table["std_error"]), default=DIGITS)
            - DIGITS
        )
    columns = {}
    for position, column in enumerate(table):
        if position < labels:
            cells = [
                Rounded.of(f"{v:.15g}", v) if isinstance(v, float) else _word(v) for v in column
            ]
        elif column.name in ("p_value", "p_adjusted"):
            cells = ["" if value is None else p_value(value) for value in column]
        elif column.dtype.is_float():
            cells = aligned(column, digits if column.name in _ON_THE_ESTIMATES_SCALE else others)
        else:
            cells = ["" if value is None else _word(value) for value in column]
        columns[column.name] = [cell or null for cell in cells]
    main = tuple(j for j, name in enumerate(table.columns) if j >= labels and name in _MAIN)
    is_flagged = table.schema.get("extrapolated") == pl.Boolean
    flagged = tuple(table["extrapolated"].arg_true()) if is_flagged else ()
    return Grid.of(dict(columns), labels)._replace(main=main, flagged=flagged)


def coefficient_grid(coefficients: pl.DataFrame, level: float) -> Grid:
    limits = [f"{percent(level)} {end}" for end in ("low", "high")]
    header = ["Term", "Estimate", "Std. error", "t", "p", *limits]
    grid = grid_of(coefficients)._replace(header=header)
    return grid if fits(grid) else grid_of(coefficients, digits=4)._replace(header=header)


def anova_grid(anova: pl.DataFrame) -> Grid:
    table = anova.with_columns(source=pl.Series([name.capitalize() for name in anova["source"]]))
    header = ["Source", "df", "Sum of squares", "Mean square", "F", "p"]
    return grid_of(table, null="")._replace(header=header)


def statistic_in_words(test: Test) -> str:
    """Such as ``F(1, 29) = 419.36, p = 8.644e-19``."""
    symbol, dfs = symbol_and_dfs(test)
    name = f"{symbol}({dfs})" if dfs else symbol
    return f"{name} = {number(test.statistic, 5)}, {p_equals(test.p_value)}"


def _word(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return Rounded.of(str(value), value)
    return "(missing)" if value is None else str(value)
