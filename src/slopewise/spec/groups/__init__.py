"""Moments by key: a group of them for each combination of labels."""
