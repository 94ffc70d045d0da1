"""What each page kept from its earlier version, and what its site's template is."""
