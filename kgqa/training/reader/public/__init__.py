"""Public sets of questions, converted to sketches."""
