"""What a source gives, as plain lists."""

import math

import slopewise as sw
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


def followed(read, choice=0):
    """Call ``read`` with the option that each refusal advises: its result, and those options."""
    options = {}
    for _ in range(4):
        try:
            return read(**options), options
        except sw.SlopewiseError as error:
            advice = [option for option in error.advice if option.value is not None]
            if not advice:
                raise
            options[advice[choice].name] = advice[choice].value
    raise AssertionError(f"The advice goes round in a circle: {options}")


def advised(path, numbers=("x", "y"), labels=(), choice=0, **given):
    return followed(lambda **more: cells(sw.read(path, **given | more), numbers, labels), choice)
