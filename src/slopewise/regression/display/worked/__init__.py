"""The worked solution of a fit."""
