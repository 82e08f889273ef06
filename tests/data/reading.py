"""What a source gives, as plain lists."""

import math

from slopewise.sources.opening import open_source


def cells(data, numbers=("x", "y"), labels=()):
    """Each column's values: numbers as floats, with None where missing, and then the labels."""
    return columns_of(open_source(data).select(numbers, labels))


def columns_of(table):
    columns = [[] for _ in (*table.numbers, *table.labels)]
    for batch in table.batches():
        numbers = [
            [None if math.isnan(v) else v for v in c.floats().tolist()] for c in batch.numbers
        ]
        for column, values in zip(columns, [*numbers, *batch.labels], strict=True):
            column.extend(values)
    return columns
