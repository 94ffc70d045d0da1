"""From archive files to each snapshot's captures, with an outcome for every record."""
