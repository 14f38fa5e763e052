"""What is seen, as plain data: cards on a table, their marks, the camera, and what the pointer is on."""

from castle_sim.viewer.scene.model import TRAY, Cards, Pin, Scene, framing_points, radius_under, table_radius

__all__ = ["TRAY", "Cards", "Pin", "Scene", "framing_points", "radius_under", "table_radius"]
