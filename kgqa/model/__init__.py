"""The networks, the equations of both papers and their checkpoint."""
