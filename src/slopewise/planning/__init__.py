"""Planning a study: power, sample size and simulation."""
