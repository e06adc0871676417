"""Answering with choices, over a graph of concepts."""
