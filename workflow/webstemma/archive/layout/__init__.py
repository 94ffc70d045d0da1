"""Undo what the layout of printed pages does to a text, in PDFs and in plain text."""
