"""Standard errors other than the classical ones."""
