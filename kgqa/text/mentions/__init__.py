"""Finding the names, values, numbers and dates that a question mentions, for the reader."""
