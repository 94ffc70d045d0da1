"""What the stage reads from each variant, and what it leaves for the run's summary."""

ACCURACY_SUMMARY = "accuracy.txt"

COMPARED_TABLES = ("origin_shares", "reuse_intervals")
