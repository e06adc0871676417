"""Training a multiple-choice workspace."""
