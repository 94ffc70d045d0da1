"""The one parse of a page, and which of its text is content."""
