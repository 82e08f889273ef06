"""The distributions and the sampling behind a plan."""
