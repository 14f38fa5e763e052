"""Draws six roofed storeys with and without the quarter turn, with their bends exaggerated.

python docs/draw_bending.py [FILE]
"""

import sys
from pathlib import Path

import numpy as np

import castle_sim
from castle_sim.simulation.stage import set_up
from castle_sim.units import DEG, MM
from castle_sim.viewer.display import offscreen_context
from castle_sim.viewer.playing.area import joined
from castle_sim.viewer.scene import Pin, Scene, SceneCards
from castle_sim.viewer.scene.camera import Camera
from castle_sim.viewer.scene.exaggerating import Exaggerator
from castle_sim.viewer.scene.picture import place_pins
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.panels import Overlay

SIZE, FINENESS = (820, 860), 2  # Drawn at twice its size, and reduced.
EXAGGERATION = 4
TOWERS = (("With the quarter turn", True, -135 * MM), ("Without it", False, 105 * MM))  # And where, along x.
NAME_GAP = 85 * MM


def tower(quarter_turn: bool, x: float) -> SceneCards:
    keys = {"storeys": 6, "cap": "roof", "quarter_turn": quarter_turn}
    stage = set_up(castle_sim.load({"castle": keys, "hand": "perfect", "bending": True}))
    if stage.fallen.any():
        sys.exit(f"The tower fell: {keys}")
    return SceneCards(stage.castle.stock, stage.castle.cards, stage.castle.poses.shifted((x, 0, 0)))


def draw(path: Path) -> None:
    offscreen_context().switch_to()
    from castle_sim.viewer.drawing.renderer import shared_renderer

    pins = [Pin(np.array([x, -NAME_GAP, 0]), name, theme.SKY, is_tag=True) for name, _, x in TOWERS]
    true = Scene(joined([tower(turn, x) for _, turn, x in TOWERS]), radius=0.6, pins=pins)
    exaggerator, size = Exaggerator(EXAGGERATION), (SIZE[0] * FINENESS, SIZE[1] * FINENESS)
    scene, warning = exaggerator.shown(true), exaggerator.label(true)
    camera = Camera(size, yaw=-90 * DEG, pitch=9 * DEG, margins=(0, 25 * FINENESS, 0, 35 * FINENESS))
    camera = camera.framing(scene.solid.outline())
    overlay = Overlay(size, 1.25 * FINENESS)
    place_pins(overlay, scene, camera)
    assert warning is not None
    overlay.place(warning, overlay.gap, overlay.gap)
    renderer = shared_renderer()
    renderer.draw(scene, camera, size)
    renderer.image(overlay.sprites).reduce(FINENESS).save(path, optimize=True)


if __name__ == "__main__":
    draw(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / "images" / "bending.png")
