"""These lines in words and pictures. Nothing here computes a statistic."""
