"""Designing castles: where a piece can go next, and the search for a good castle."""
