"""The shares and flows that the tables report."""
