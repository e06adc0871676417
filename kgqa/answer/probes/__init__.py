"""Questions about an answer: why not another, and what would change it."""
