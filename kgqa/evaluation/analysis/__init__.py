"""Error analysis: a record for each question, the cause of each error, slices, comparisons and notes."""
