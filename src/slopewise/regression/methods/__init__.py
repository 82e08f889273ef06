"""The public methods of Fit, by subject. Each is a few lines that delegate to the statistics."""
