"""Files. ``file_set`` picks a reader for each, which finds the columns and gives their cells."""
