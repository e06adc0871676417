"""The page and the HTTP endpoint."""
