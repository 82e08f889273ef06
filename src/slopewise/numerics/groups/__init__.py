"""Numbering the groups of rows, and summing each."""
