"""Answering with the reader, which turns a question about any graph into a query."""
