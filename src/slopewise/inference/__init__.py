"""Estimates, intervals and tests, and the distributions behind them."""
