"""`webstemma serve`: the report's explorer on a whole study, in a browser on this machine."""
