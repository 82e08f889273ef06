"""Estimates, intervals and tests that follow from a Model."""
