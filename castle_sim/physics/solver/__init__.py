"""The card solver: an implicit contact solver for thin rigid cards, compiled by numba."""
