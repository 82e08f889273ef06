"""Model formulas. Nothing that a user wrote is ever executed."""
