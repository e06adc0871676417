"""Recipes, generated questions and fitting."""
