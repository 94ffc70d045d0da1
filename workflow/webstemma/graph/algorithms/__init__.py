"""PageRank, SCCs and the bow-tie, in memory or from disk."""
