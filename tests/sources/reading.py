"""What a source gives, as plain lists."""

import math

from slopewise.sources.opening import open_source


def cells(data, numbers=("x", "y"), labels=()):
    """Each column's values: numbers as floats, with None where missing, and then the labels."""
    return columns_of(open_source(data).select(numbers, labels))


def columns_of(table):
    columns = [[] for _ in (*table.numbers, *table.labels)]
    for batch in table.batches():
        floats = (batch.numbers[name].floats().tolist() for name in table.numbers)
        numbers = [[None if math.isnan(v) else v for v in values] for values in floats]
        labels = [batch.labels[name] for name in table.labels]
        for column, values in zip(columns, [*numbers, *labels], strict=True):
            column.extend(values)
    return columns
