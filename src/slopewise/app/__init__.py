"""The page for people who do not code. It calls public names, and computes nothing."""
