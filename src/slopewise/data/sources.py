"""Recognise what the user passed as data."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from slopewise.data.clusters import cluster_source
from slopewise.data.convert import is_instance
from slopewise.data.files import FileSource
from slopewise.data.memory import MemorySource
from slopewise.data.table import Source
from slopewise.errors import SlopewiseError


def open_source(data: Any) -> Source:
    if isinstance(data, Source):
        return data
    if isinstance(data, str | os.PathLike):
        return FileSource(Path(data))
    if isinstance(data, Mapping | pl.DataFrame) or is_instance(data, "pandas", "DataFrame"):
        return MemorySource(data, "a data frame")
    if is_instance(data, "pyarrow", "Table", "RecordBatch"):
        return MemorySource(data, "a data frame")
    if (source := cluster_source(data)) is not None:
        return source
    raise SlopewiseError(
        f"Cannot read columns from a {type(data).__name__}. Give a path, a data frame or a dict "
        "as data, or give the values themselves as x= and y=."
    )
