"""Tables, figures and findings for people."""
