"""Measuring a trained workspace."""
