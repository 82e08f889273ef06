"""Text, HTML and plots of results. Nothing here computes a statistic."""
