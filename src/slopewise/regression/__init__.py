"""The statistics of regression, a topic to a module."""
