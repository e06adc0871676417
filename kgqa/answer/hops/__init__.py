"""Answering with the papers' trained model: embedding scores, and the chain of relations that the hop head predicts."""
