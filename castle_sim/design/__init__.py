"""The search for a good castle."""
