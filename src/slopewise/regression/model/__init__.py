"""The Model: how it is fitted, extended and stored, and what it says of each row."""
