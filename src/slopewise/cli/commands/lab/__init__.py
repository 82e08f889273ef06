"""The commands for the laboratory's jobs."""
