"""Stages 1 to 3 up to the frozen encoder: words, linking, parsing and word vectors."""
