"""The bundled data sets."""

import polars as pl

from slopewise.data.examples import Example, example_path


def example(name: Example) -> pl.DataFrame:
    """A small public data set: ``"trees"``, ``"cars"`` or ``"anscombe"``, as R distributes them.

    >>> example("trees").columns
    ['Girth', 'Height', 'Volume']
    """
    return pl.read_csv(example_path(name), glob=False)
