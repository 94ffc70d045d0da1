"""Who owns each site: its domain, the signs that join domains, and the researcher's table."""
