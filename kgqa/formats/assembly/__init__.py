"""Turning tables into things, values and edges, once it is decided how each is read."""
