"""The text that a site repeats around its content."""
