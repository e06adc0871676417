"""Probes of an answer: why another is not the answer, which cuts change it, and what each word does."""
