"""Model formulas. formulaic parses them; nothing that a user wrote is ever executed."""
