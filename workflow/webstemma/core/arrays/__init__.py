"""Flat arrays, and the compiled loops that work on them."""
