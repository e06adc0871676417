"""Answering a question: checking its options, scoring, deciding and explaining."""
