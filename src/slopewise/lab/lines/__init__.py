"""Deming's and Theil and Sen's estimates."""
