"""Multiple choice over a graph of concepts: everything that only the csqa and obqa workspaces need."""
