"""A castle under live physics, and what a person can do to it."""
