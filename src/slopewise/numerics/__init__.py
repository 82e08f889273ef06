"""Exact arithmetic on arrays. Nothing here knows of names, tables or text."""
