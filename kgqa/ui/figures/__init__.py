"""Figures and tables for a paper: SVG, PDF, LaTeX and CSV."""
