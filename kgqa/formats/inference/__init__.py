"""Guessing what tables hold: their roles, keys, names, links and types. A mapping overrides any guess."""
