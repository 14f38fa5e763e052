"""What is seen, as plain data: cards on a table, their marks, the camera, and what the pointer is on."""

from castle_sim.viewer.scene.model import (
    TRAY,
    Pin,
    Scene,
    SceneCards,
    framing_points,
    radius_under,
    table_radius,
)

__all__ = ["TRAY", "Pin", "Scene", "SceneCards", "framing_points", "radius_under", "table_radius"]
