"""Writing training questions for a graph from phrase files."""
