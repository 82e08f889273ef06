"""A fit in words, tables and pictures. Nothing here computes a statistic."""
