"""Numbers, dates and booleans as people write them, read a whole column at a time."""
