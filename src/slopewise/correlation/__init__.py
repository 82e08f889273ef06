"""The statistics of correlation, a topic to a module."""
