"""Training the reader: its examples from the corpus, from public sets and from a generator, and the fitting."""
