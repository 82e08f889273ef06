"""Arrays and data frames that are already in memory."""
