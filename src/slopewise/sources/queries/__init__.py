"""Sources that compute their rows when asked: lazy frames, DuckDB relations, Arrow streams."""
