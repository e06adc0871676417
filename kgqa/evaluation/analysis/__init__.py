"""Error analysis: a record for each question, its cause, slices and comparisons."""
