"""Any source of rows, as batches of checked columns, and the ways to reduce them."""
