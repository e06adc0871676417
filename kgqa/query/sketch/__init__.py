"""Sketches: the short form of a query that the reader writes, in which obvious connecting paths are left out."""
