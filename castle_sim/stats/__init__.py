"""Intervals and tests, for whatever runs trials."""
