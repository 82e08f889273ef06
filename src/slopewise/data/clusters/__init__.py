"""Executors for rows that live on a cluster."""

from typing import Any

from slopewise.data.table import Source


def cluster_source(data: Any) -> Source | None:
    """The source for a Dask or a Spark frame, or None for anything else."""
    return None
