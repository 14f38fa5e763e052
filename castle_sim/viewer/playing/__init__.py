"""A game in the viewer, for people at one screen and bots."""
