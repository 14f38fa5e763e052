"""What holds the modes: the viewer, its mouse, the arrangement of its screen, and its window."""

from castle_sim.viewer.shell.viewer import Viewer

__all__ = ["Viewer"]
