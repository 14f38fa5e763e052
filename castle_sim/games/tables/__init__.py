"""Where the viewer still imports from; the code is in `games.sites`."""
