"""The English that people use for a graph's relations and kinds, from its labels or from a phrases file."""
