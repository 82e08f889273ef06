"""Recognise what the user passed as data."""

import os
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from slopewise.advice import Option
from slopewise.errors import OptionError, SlopewiseError
from slopewise.sources.frames.containers import is_frame, is_instance
from slopewise.sources.frames.memory import MemorySource
from slopewise.sources.source import Source

if TYPE_CHECKING:
    from slopewise.sources.options import ReadingOptions

STANDARD_INPUT = "-"


def open_source(data: Any) -> Source:
    if isinstance(data, Source):
        return data
    if isinstance(data, Mapping) or is_frame(data):
        return MemorySource(data, "a data frame")
    if isinstance(data, np.ndarray) and data.dtype.names:
        return MemorySource(data, "a record array")
    if isinstance(data, list | tuple) and data and all(isinstance(row, Mapping) for row in data):
        keys = dict.fromkeys(key for row in data for key in row)
        return MemorySource({key: [row.get(key) for row in data] for key in keys}, "the records")
    return _outside_memory(data)


def _outside_memory(data: Any) -> Source:
    from slopewise.sources.options import ReadingOptions

    if isinstance(data, pl.LazyFrame):
        from slopewise.sources.queries.lazy import LazySource

        return LazySource(data)
    if is_path(data) or _is_list_of_paths(data):
        return open_files(data, ReadingOptions())
    if (source := cluster_source(data)) is not None:
        return source
    if hasattr(data, "__arrow_c_stream__") and not is_instance(data, "pandas", "Series"):
        from slopewise.sources.queries.arrow import RelationSource, stream_source

        is_relation = is_instance(data, "duckdb", "DuckDBPyRelation")
        return RelationSource(data) if is_relation else stream_source(data)
    if callable(getattr(data, "read", None)):
        return open_files(data, ReadingOptions())
    raise SlopewiseError(
        f"Cannot read columns from a {type(data).__name__}. Give a path, a data frame or a dict "
        "as data, or give the values themselves as x= and y=."
    )


def open_with(data: Any, options: "ReadingOptions") -> Source:
    """Files or a frame, with the options of ``read``."""
    if is_path(data) or _is_list_of_paths(data) or callable(getattr(data, "read", None)):
        return open_files(data, options)
    from slopewise.sources.frames.chosen import ChosenRows
    from slopewise.sources.queries.lazy import LazySource

    for option in options.given():
        if option.name in ("sheet", "separator", "header", "footer", "lines", "encoding"):
            raise OptionError(Option(option.name), " is for files. Leave it out for a frame.")
    if isinstance(data, pl.LazyFrame):
        return LazySource(data, options)
    if isinstance(source := open_source(data), MemorySource):
        return ChosenRows(source, options)
    raise SlopewiseError(
        f"read takes files and frames, and not {source.description}. Choose its rows with its own "
        "tools, and give it as the data."
    )


def open_files(given: Any, options: "ReadingOptions") -> Source:
    """A path, a pattern, a list of those, an open file, or ``-`` for standard input."""
    from slopewise.sources.files.file import files_named, spooled_stream
    from slopewise.sources.files.file_set import FileSource

    if isinstance(given, str) and given == STANDARD_INPUT:
        files = [spooled_stream("standard input", getattr(sys.stdin, "buffer", sys.stdin))]
    elif is_path(given):
        path = os.fspath(given)
        return FileSource(files_named(path), path, options, path)
    elif _is_list_of_paths(given):
        files = [file for path in given for file in files_named(os.fspath(path))]
    else:
        files = [spooled_stream(str(getattr(given, "name", "the stream")), given)]
    more = f" and {len(files) - 1:,} more" if len(files) > 1 else ""
    return FileSource(files, files[0].name + more, options, [file.name for file in files])


def is_path(data: Any) -> bool:
    return isinstance(data, str | os.PathLike)


def _is_list_of_paths(data: Any) -> bool:
    return isinstance(data, list | tuple) and bool(data) and all(map(is_path, data))


def cluster_source(data: Any) -> Source | None:
    """The source for a Dask or a Spark frame, or None for anything else."""
    library = type(data).__module__.partition(".")[0]
    if library == "dask" and hasattr(data, "columns"):
        from slopewise.sources.engines.on_dask import DaskSource

        return DaskSource(data)
    if library == "pyspark" and hasattr(data, "mapInArrow"):
        from slopewise.sources.engines.on_spark import SparkSource

        return SparkSource(data)
    return None
