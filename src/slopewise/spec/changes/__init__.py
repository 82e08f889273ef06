"""Datasets that differ from a given one: by some rows, or by a transformation."""
