"""Executors for rows that live on a cluster. Scheduling and retries are the engine's own."""

from typing import Any

from slopewise.data.table import Source


def cluster_source(data: Any) -> Source | None:
    """The source for a Dask or a Spark frame, or None for anything else."""
    library = type(data).__module__.partition(".")[0]
    if library == "dask" and hasattr(data, "columns"):
        from slopewise.data.clusters.on_dask import DaskSource

        return DaskSource(data)
    if library == "pyspark" and hasattr(data, "mapInArrow"):
        from slopewise.data.clusters.on_spark import SparkSource

        return SparkSource(data)
    return None
