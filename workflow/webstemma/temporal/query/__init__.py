"""The query language, and the Python API that it calls."""
