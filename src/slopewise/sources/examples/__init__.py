"""Small public data sets. CREDITS.md, beside them, gives their sources."""

from pathlib import Path

import polars as pl

from slopewise.errors import require_choice
from slopewise.typing import Example


def example_path(name: str) -> Path:
    require_choice("The example", name, Example)
    return Path(__file__).with_name(f"{name}.csv")


def example(name: Example) -> pl.DataFrame:
    """A small public data set: ``"trees"``, ``"cars"`` or ``"anscombe"``, as R distributes them.

    >>> example("trees").columns
    ['Girth', 'Height', 'Volume']
    """
    return pl.read_csv(example_path(name), glob=False)
