"""One page's sources and copies."""
