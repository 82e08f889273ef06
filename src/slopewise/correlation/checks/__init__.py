"""Whether Pearson's r and its textbook interval can be trusted."""
