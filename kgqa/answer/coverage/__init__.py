"""Checking that a chain of relations accounts for every word of a question that carries meaning."""
