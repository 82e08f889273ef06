"""What runs reducers: threads, Dask and Spark. Scheduling and retries are the engine's own."""
