"""A renderer for each format. Each takes the elements of any Document."""
