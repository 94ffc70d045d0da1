"""The polite HTTP client, through which all use of the network goes."""
