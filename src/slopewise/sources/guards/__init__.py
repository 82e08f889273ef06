"""Refuse what a file holds that is not an observation, though it reads as one.

These guards are for files alone. A frame is taken as its user made it.
"""
