"""Lines for measurements to which least squares does not apply."""
