"""A fit read backwards: the x behind a measured y, and the least x that can be told from 0."""
