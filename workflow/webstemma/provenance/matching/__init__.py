"""The search for the sources of the text that a snapshot added."""
