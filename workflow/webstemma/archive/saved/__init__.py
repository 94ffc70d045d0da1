"""Saved pages: the mirrors of wget, HTTrack and their kin, and single pages from a browser."""
