"""What to try where a check raises a concern: each remedy is run, and the checks run again."""
