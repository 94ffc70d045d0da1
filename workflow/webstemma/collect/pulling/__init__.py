"""Copying captures from a web archive."""
