"""Each card's number, written on a part of it that the camera sees."""

from functools import lru_cache

import numpy as np
from PIL import Image

from castle_sim.viewer.scene.camera import Camera
from castle_sim.viewer.scene.model import Scene
from castle_sim.viewer.scene.picking import in_sight
from castle_sim.viewer.ui.canvas import Box, Canvas
from castle_sim.viewer.ui.fonts import text_width
from castle_sim.viewer.ui.layout import Layout, Sheet

# Where a number may go, in shares of a card's half size, from the middle outwards.
SPOTS = np.array(
    sorted(
        ((x, y) for x in np.linspace(-0.9, 0.9, 5) for y in np.linspace(-0.9, 0.9, 5)),
        key=lambda at: np.hypot(*at),
    )
)
HEIGHT = 15  # Points.

_last: list[tuple[object, Sheet]] = []  # A castle at rest is asked for in every frame.


def number_spots(scene: Scene, camera: Camera, scale: float) -> dict[int, Box]:
    """The pixels that each number takes, by its card's index. A card that is hidden or crowded gets none."""
    cards, eye = scene.solid, scene.seen_table.inverse().apply(camera.pose.position)
    halves = np.pad(cards.half_sizes()[:, None] * SPOTS, ((0, 0), (0, 0), (0, 1)))
    points = cards.poses[:, None].apply(halves)
    pixels = camera.project(scene.seen_table.apply(points))
    is_clear = np.asarray(((pixels > 0) & (pixels < camera.size)).all(axis=-1))
    widest = _badge(max((card.id for card in cards.cards), default=0), scale).size
    found: dict[int, Box] = {}
    for index, card in enumerate(cards.cards):
        spots = np.flatnonzero(is_clear[index])
        if len(seen := spots[in_sight(eye, points[index, spots], cards)]):
            pixel, size = pixels[index, seen[0]], _badge(card.id, scale).size
            left, top = (pixel - np.divide(size, 2)).tolist()
            found[index] = Box(left, top, *size)
            is_clear &= (np.abs(pixels - pixel) >= np.add(size, widest) / 2).any(axis=-1)
    return found


def place_numbers(layout: Layout, scene: Scene, camera: Camera) -> None:
    """Add the numbers, as one sheet. Call it first, so that they lie under the panels."""
    key = scene.fingerprint(), camera, layout.scale
    if not _last or _last[0][0] != key:
        image = Image.new("RGBA", camera.size)
        for index, box in number_spots(scene, camera, layout.scale).items():
            image.paste(_badge(scene.solid.cards[index].id, layout.scale), (round(box.x), round(box.y)))
        _last[:] = [(key, Sheet.trimmed(image))]
    layout.sheets.append(_last[0][1])


@lru_cache(maxsize=2048)
def _badge(number: int, scale: float) -> Image.Image:
    canvas, width = Canvas(scale), max(text_width(str(number), 10.5, "bold") + 7, HEIGHT)
    canvas.text(str(number), width / 2, HEIGHT / 2, 10.5, face="bold", align="middle")
    return canvas.finish(width, HEIGHT, radius=5)
