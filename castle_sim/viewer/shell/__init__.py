"""What holds the modes: the viewer, the arrangement of its screen, and its window."""
