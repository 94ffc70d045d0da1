"""Fetching the pages behind a live site's forms."""
