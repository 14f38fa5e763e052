"""A scene as it is shown: through a camera, and under its pins and the panels."""

from typing import NamedTuple

from castle_sim.viewer.scene.camera import Camera
from castle_sim.viewer.scene.model import Scene
from castle_sim.viewer.ui.canvas import Box
from castle_sim.viewer.ui.fonts import text_width
from castle_sim.viewer.ui.layout import Layout, Sheet
from castle_sim.viewer.ui.panels import Label, Marker

LEADER = 70  # Points from a pin to its label.
TAG_WIDTH = 170


class Picture(NamedTuple):
    """All that the window shows."""

    scene: Scene
    camera: Camera
    sheets: list[Sheet]


def place_pins(layout: Layout, scene: Scene, camera: Camera) -> None:
    """Add a scene's pins. Call it first, so that they lie under the panels."""
    for pin in sorted(scene.pins, key=lambda pin: bool(pin.text)):
        x, y = camera.project(scene.seen_table.apply(pin.point))
        if not Box(0, 0, *layout.size).holds(x, y):
            continue
        if pin.is_tag:
            layout.place(Label(pin.text, pin.colour, TAG_WIDTH), x, y, (0.5, 0))
            continue
        # A label points away from the middle, where the castle is, if there is room.
        room = LEADER + text_width(pin.text, 12.5) + 34
        side = -1 if room * layout.scale < x < camera.middle[0] - 30 * layout.scale else 1
        align = ((1 - side) / 2, 0.5)
        layout.place(
            Marker(pin.colour, side * LEADER * bool(pin.text)), x - side * 6 * layout.scale, y, align
        )
        if pin.text:
            layout.place(Label(pin.text), x + side * (LEADER + 5) * layout.scale, y, align)
