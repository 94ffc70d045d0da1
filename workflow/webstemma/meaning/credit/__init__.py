"""Whom a page credits for its text, and what that means for a passage."""
