"""Plans and simulations in words and pictures. Nothing here computes a statistic."""
