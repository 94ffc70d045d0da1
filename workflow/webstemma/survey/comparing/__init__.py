"""Sites compared over time and with each other."""
