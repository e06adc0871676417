"""Users' graph files, in whatever form they come. `docs/guide/your-data.md` lists the formats and the limits."""
