"""The category and the direction of each match."""
