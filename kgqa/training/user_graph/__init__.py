"""Training on a user's own graph, which may have no types, no phrases and no questions."""
