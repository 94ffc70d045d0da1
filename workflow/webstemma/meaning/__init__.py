"""What it means that two pages share text. Genealogy and provenance both use it."""
