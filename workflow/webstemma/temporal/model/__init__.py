"""The versions of pages, blocks and links through time."""
