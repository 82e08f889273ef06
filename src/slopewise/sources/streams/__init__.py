"""Tables that are read a piece at a time, and whose cells have yet to be checked."""
