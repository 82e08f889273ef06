"""A correlation matrix as a square, followed by its pairs."""

import math

import polars as pl

from slopewise.advice import Option
from slopewise.correlation.display.pair_summary import COMPARISONS, NAMES, caution, given_in_words
from slopewise.correlation.matrices.pair_table import MatrixOptions, square
from slopewise.show.elements import Elements, Grid, Heading, Paragraph
from slopewise.show.numbers import UNDEFINED, Rounded, counted, number, p_value, percent, share

MOST_IN_A_SQUARE = 30
MOST_PAIRS = 28

_ADJUSTMENTS = {"holm": "Holm's", "bh": "Benjamini and Hochberg's", "bonferroni": "Bonferroni's"}


def matrix_document(pairs: pl.DataFrame, options: MatrixOptions) -> Elements:
    names, estimates = square(pairs, "estimate", 1.0)
    least, most = pairs["n"].sort().gather([0, -1])
    rows = counted(most, "row") if least == most else f"{least:,} to {most:,} rows"
    document: Elements = [
        Heading(
            f"{NAMES[options.method]} of {len(names):,} columns{given_in_words(options.given)}"
        ),
        Paragraph(f"Each pair uses the rows that have both its values: {rows}."),
    ]
    if len(names) <= MOST_IN_A_SQUARE:
        alpha = 1 - options.level
        marked = square(pairs, "p_adjusted", math.nan)[1] <= alpha
        cells = [list(map(_cell, *row)) for row in zip(estimates, marked, strict=True)]
        document += [
            _square_grid(names, cells),
            Paragraph(f"* The adjusted p-value is at most {number(alpha)}."),
        ]
    return [*document, *_pair_list(pairs, options), Paragraph(_notes(pairs, options))]


def rounded(estimate: float, decimals: int) -> str:
    """A correlation in a cell. One that is not quite ±1 does not look as if it were.

    >>> rounded(0.9999, 3), rounded(-0.0001, 2), rounded(-1.0, 2)
    ('0.999', '0.00', '-1.00')
    """
    edge = 1.0 if abs(estimate) == 1 else 1 - 10.0**-decimals
    return Rounded.of(f"{min(max(estimate, -edge), edge):z.{decimals}f}", estimate)


def _cell(estimate: float, is_marked: bool) -> str:
    if math.isnan(estimate):
        return "n/a "
    return Rounded.of(rounded(estimate, 3) + ("*" if is_marked else " "), estimate)


def _square_grid(names: list[str], cells: list[list[str]]) -> Grid:
    """Where the names would not fit across the page, the columns are numbered."""
    header, labels = names, names
    if sum(max(len(name), 6) + 3 for name in names) + max(map(len, names)) > 80:
        header = [str(count) for count in range(1, len(names) + 1)]
        labels = [f"{count:>2} {name}" for count, name in zip(header, names, strict=True)]
    rows = [[label, *row] for label, row in zip(labels, cells, strict=True)]
    return Grid(["", *(f"{name} " for name in header)], rows)


def _pair_list(pairs: pl.DataFrame, options: MatrixOptions) -> Elements:
    shown = pairs.sort(
        pl.col("estimate").abs(), descending=True, nulls_last=True, maintain_order=True
    )
    title = "The pairs, strongest first"
    if len(pairs) > MOST_PAIRS:
        title = f"The {MOST_PAIRS} strongest of {len(pairs):,} pairs"
    level = percent(options.level)
    header = ["Pair", "n", "Estimate", f"{level} low", f"{level} high", "p", "Adjusted p"]
    rows = [
        [f"{x}, {y}", f"{n:,}", *map(_figure, (estimate, low, high)), p_value(p), p_value(adjusted)]
        for x, y, n, estimate, low, high, p, adjusted in shown.head(MOST_PAIRS).iter_rows()
    ]
    elements: Elements = [Heading(title), Grid(header, rows)]
    if len(pairs) > MOST_PAIRS:
        elements.append(
            Paragraph("For every pair, export the table with ", Option("format", "csv"), ".")
        )
    return elements


def _figure(value: float | None) -> str:
    if value is None:
        return UNDEFINED
    return share(value) if 0.999 < abs(value) < 1 else rounded(value, 4)


def _notes(pairs: pl.DataFrame, options: MatrixOptions) -> str:
    tests = pairs["p_value"].count()
    notes = [
        f"P-values are for the alternative that a correlation {COMPARISONS[options.alternative]} "
        f"0, and are adjusted for {counted(tests, 'test')} by {_ADJUSTMENTS[options.adjust]} "
        "method. Intervals are not adjusted."
    ]
    if undefined := len(pairs) - tests:
        notes.append(
            f"There is no correlation for {counted(undefined, 'pair')} with a constant column or "
            "fewer than 3 rows."
        )
    return " ".join([*notes, caution(options.method)])
