"""Least squares: ``Fit``, with its model, its estimates, its checks and its display."""
