"""The knowledge graph: entities, relations, edges and their files."""
