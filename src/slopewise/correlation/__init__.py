"""Correlation: of a pair, of every pair in a table, and the bivariate normal distribution."""
