"""Users' graph files, in whatever form they come. `docs/own-graph.md` lists the formats and the limits."""
