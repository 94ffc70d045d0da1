"""The measures of each site in one snapshot."""
