"""How a hot loop runs: as it is written, or compiled."""
