"""Whole documents compared: each one's closest relatives, and the groups of versions of a text."""
