"""Small public data sets. CREDITS.md, beside them, gives their sources."""

from importlib import resources
from importlib.resources.abc import Traversable

import polars as pl

from slopewise.errors import require_choice
from slopewise.sources.engines.forks import require_unforked
from slopewise.typing import Example


def example_path(name: str) -> Traversable:
    require_choice("The example", name, Example)
    return resources.files(__name__) / f"{name}.csv"


def example(name: Example) -> pl.DataFrame:
    """A small public data set.

    Parameters
    ----------
    name
        Which of the four.

    Returns
    -------
    pl.DataFrame
        The whole table.

    Examples
    --------
    >>> import slopewise as sw
    >>> sw.example("trees").columns
    ['Girth', 'Height', 'Volume']
    """
    require_unforked("load a table")
    return pl.read_csv(example_path(name).read_bytes())
