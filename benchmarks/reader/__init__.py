"""The question sets on which the reader is measured."""
