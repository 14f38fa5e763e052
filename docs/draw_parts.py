"""Draws the glossary's picture of the cards and constructions, with the viewer's renderer.

python docs/draw_parts.py [FILE]
"""

import sys
from pathlib import Path

import numpy as np

import castle_sim
from castle_sim.building.builder import drawn
from castle_sim.units import DEG, MM
from castle_sim.viewer.display import offscreen_context
from castle_sim.viewer.scene import Pin, Scene, SceneCards
from castle_sim.viewer.scene.camera import Camera
from castle_sim.viewer.scene.picture import place_pins
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.panels import Overlay

SIZE, FINENESS = (1100, 680), 2  # Drawn at twice its size, and reduced.
FRONT, BACK = -125, 65  # mm: the row of cards, and that of constructions.
# A name, its x and y in mm, and the parts that are put there.
EXHIBITS = (
    ("Heki: a wall", -195, FRONT, [("floor", {"card": "heki", "turn_deg": 90})]),
    ("Gamen: a wall or a floor", -72, FRONT, [("floor", {"card": "gamen"})]),
    ("Small Yanegae: a floor", 55, FRONT, [("floor", {"card": "small_yanegae"})]),
    ("Large Yanegae: a floor", 185, FRONT, [("floor", {"card": "large_yanegae"})]),
    ("Tent: two walls", -250, BACK, [("tent", {})]),
    ("Karigoya", -125, BACK, [("floor", {"card": "small_yanegae"}), ("tent", {})]),
    ("Antei: one storey", 35, BACK, [("tower", {"storeys": 1, "cap": "none"}), ("floor", {})]),
    ("Tower of two Antei", 215, BACK, [("tower", {"storeys": 2})]),
)
NAME_GAP = 52  # mm from the middle of an exhibit to its name.


def labelled_scene() -> Scene:
    parts = [{kind: {**keys, "at_mm": [x, y]}} for _, x, y, placed in EXHIBITS for kind, keys in placed]
    scenario = castle_sim.load({"castle": {"parts": parts}})
    castle = drawn(scenario.to_plan(), scenario.to_stock()).castle()
    pins = [
        Pin(np.array([x, y - NAME_GAP, 0]) * MM, name, theme.GOLD if y == FRONT else theme.SKY, is_tag=True)
        for name, x, y, _ in EXHIBITS
    ]
    tabs = castle.poses[3].apply(castle.shapes[3].rectangles.position[1:])  # Of the large Yanegae.
    front_right = tabs[(tabs[:, 0] - 2 * tabs[:, 1]).argmax()]
    pins.append(Pin(front_right + np.array([6 * MM, 0, 0]), "Simegu: a folded tab", theme.GOLD))
    pins.append(Pin(castle.poses.position[-1], "Cap: a Karigoya on top", theme.SKY))
    return Scene(SceneCards(castle.stock, castle.cards, castle.poses), radius=0.45, pins=pins)


def draw(path: Path) -> None:
    offscreen_context().switch_to()
    from castle_sim.viewer.drawing.renderer import shared_renderer

    scene, size = labelled_scene(), (SIZE[0] * FINENESS, SIZE[1] * FINENESS)
    camera = Camera(size, yaw=-90 * DEG, pitch=30 * DEG, margins=(0, 0, 170 * FINENESS, 40 * FINENESS))
    camera = camera.framing(scene.solid.corners())
    overlay = Overlay(size, 1.1 * FINENESS)
    place_pins(overlay, scene, camera)
    renderer = shared_renderer()
    renderer.draw(scene, camera, size)
    renderer.image(overlay.sprites).reduce(FINENESS).save(path, optimize=True)


if __name__ == "__main__":
    draw(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / "images" / "parts.png")
