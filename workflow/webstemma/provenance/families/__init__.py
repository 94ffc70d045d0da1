"""Passages followed back to their origins."""
