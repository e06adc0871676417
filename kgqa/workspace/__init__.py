"""What a workspace stores: its manifest, weights, graph, questions and caches."""
