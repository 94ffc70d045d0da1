"""Words, stems and the stretches of a text."""
