"""Sums, the solve and projections, in about 32 digits."""
