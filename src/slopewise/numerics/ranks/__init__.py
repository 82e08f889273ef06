"""Ordering, ranking and counting pairs."""
