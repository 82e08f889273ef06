"""Arrays, data frames and the queries of other libraries."""
