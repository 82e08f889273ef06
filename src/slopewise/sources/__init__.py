"""Named columns, wherever they are, as batches of checked rows."""
