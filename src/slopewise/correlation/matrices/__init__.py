"""The same coefficients for many pairs at once."""
