"""Questions about a model of several terms: which matter, and how much."""
