"""Shares, confidence intervals and power laws."""
