"""The window's Share: a picture, a GIF, a film or a web page, of the castle or of its last fall."""

from castle_sim.viewer.sharing.dialog import Shareable, ShareDialog

__all__ = ["ShareDialog", "Shareable"]
