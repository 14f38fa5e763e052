"""A scene as it is shown: through a camera, and under its streaks, numbers, pins and panels."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from castle_sim.viewer.scene import Scene
from castle_sim.viewer.scene.camera import Camera
from castle_sim.viewer.scene.picking import in_sight
from castle_sim.viewer.ui import theme
from castle_sim.viewer.ui.canvas import Canvas, Rect
from castle_sim.viewer.ui.fonts import text_width
from castle_sim.viewer.ui.panels import Marker, Overlay, Sprite, TextLabel
from castle_sim.viewer.ui.theme import Colour

LEADER = 70  # Points from a pin to its label.
TAG_WIDTH = 170
STREAK_COLOUR = (226, 240, 255)
# Where a number may go, in shares of a card's half size, from the middle outwards.
NUMBER_SPOTS = np.array(
    sorted(
        ((x, y) for x in np.linspace(-0.9, 0.9, 5) for y in np.linspace(-0.9, 0.9, 5)),
        key=lambda at: np.hypot(*at),
    )
)
NUMBER_HEIGHT = 15  # Points.

_last: list[tuple[object, Sprite]] = []  # A castle at rest is asked for in every frame.


class WindowContents(NamedTuple):
    """All that the window shows."""

    scene: Scene
    camera: Camera
    sprites: list[Sprite]


def annotate(overlay: Overlay, scene: Scene, camera: Camera, numbers: bool, pins: bool = True) -> None:
    """Add what is drawn flat over a scene. Call it first, so that all of it lies under the panels."""
    _place_streaks(overlay, scene, camera)
    if numbers:
        _place_numbers(overlay, scene, camera)
    if pins:
        _place_lines(overlay, scene, camera)
        place_pins(overlay, scene, camera)


def place_pins(overlay: Overlay, scene: Scene, camera: Camera) -> None:
    """Add a scene's pins."""
    for pin in sorted(scene.pins, key=lambda pin: bool(pin.text)):
        x, y = camera.project(scene.seen_table.apply(pin.point))
        if not Rect(0, 0, *overlay.size).holds(x, y):
            continue
        if pin.is_tag:
            overlay.place(TextLabel(pin.text, pin.colour, TAG_WIDTH), x, y, (0.5, 0))
            continue
        # A label points away from the middle, where the castle is, if the panels leave it room.
        room, (left, _, right, _) = (LEADER + text_width(pin.text, 12.5) + 34) * overlay.scale, camera.margins
        would_go_left = x < camera.middle[0] - 30 * overlay.scale or x + room > overlay.size[0] - right
        side = -1 if would_go_left and x - room > left else 1
        align = ((1 - side) / 2, 0.5)
        overlay.place(
            Marker(pin.colour, side * LEADER * bool(pin.text)), x - side * 6 * overlay.scale, y, align
        )
        if pin.text:
            overlay.place(TextLabel(pin.text), x + side * (LEADER + 5) * overlay.scale, y, align)


def number_spots(scene: Scene, camera: Camera, scale: float) -> dict[int, Rect]:
    """The pixels that each number takes, by its card's index. A card that is hidden or crowded gets none."""
    cards, eye = scene.solid, scene.seen_table.inverse().apply(camera.pose.position)
    spots = np.pad(cards.half_sizes()[:, None] * NUMBER_SPOTS, ((0, 0), (0, 0), (0, 1)))
    for index, shape in enumerate(cards.shapes()):
        spots[index] = shape.nearest_points(spots[index]) if shape.folds else spots[index]
    points = cards.poses[:, None].apply(spots)
    pixels = camera.project(scene.seen_table.apply(points))
    is_clear = np.asarray(((pixels > 0) & (pixels < camera.size)).all(axis=-1))
    widest = _badge(max((card.id for card in cards.cards), default=0), scale).size
    found: dict[int, Rect] = {}
    for index, card in enumerate(cards.cards):
        clear = np.flatnonzero(is_clear[index])
        if len(seen := clear[in_sight(eye, points[index, clear], cards)]):
            pixel, size = pixels[index, seen[0]], _badge(card.id, scale).size
            left, top = (pixel - np.divide(size, 2)).tolist()
            found[index] = Rect(left, top, *size)
            is_clear &= (np.abs(pixels - pixel) >= np.add(size, widest) / 2).any(axis=-1)
    return found


def _place_numbers(overlay: Overlay, scene: Scene, camera: Camera) -> None:
    """Add the numbers, as one sheet."""
    key = scene.fingerprint(), camera, overlay.scale
    if not _last or _last[0][0] != key:
        image = Image.new("RGBA", camera.size)
        for index, box in number_spots(scene, camera, overlay.scale).items():
            image.paste(_badge(scene.solid.cards[index].id, overlay.scale), (round(box.x), round(box.y)))
        _last[:] = [(key, Sprite.trimmed(image))]
    overlay.sprites.append(_last[0][1])


@lru_cache(maxsize=2048)
def _badge(number: int, scale: float) -> Image.Image:
    canvas, width = Canvas(scale), max(text_width(str(number), 10.5, "bold") + 7, NUMBER_HEIGHT)
    canvas.text(str(number), width / 2, NUMBER_HEIGHT / 2, 10.5, face="bold", align="middle")
    return canvas.finish(width, NUMBER_HEIGHT, radius=5)


def _place_lines(overlay: Overlay, scene: Scene, camera: Camera) -> None:
    """Add a scene's lines, as one sheet."""
    drawn = ((camera.project(scene.seen_table.apply(line.points)), line.colour) for line in scene.lines)
    seen = tuple(
        (at.round(1).tobytes(), colour) for at, colour in drawn if (abs(at) < 2 * max(camera.size)).all()
    )
    if seen:
        overlay.sprites.append(_line_sheet(seen, overlay.scale))


@lru_cache(maxsize=1)
def _line_sheet(lines: tuple[tuple[bytes, Colour], ...], scale: float) -> Sprite:
    """Each has a dark edge, to show on any card."""
    runs = [np.frombuffer(pixels).reshape(-1, 2) for pixels, _ in lines]
    corner = np.floor(np.vstack(runs).min(axis=0)) - 4
    width, height = (np.vstack(runs).max(axis=0) - corner + 4).astype(int).tolist()
    image = Image.new("RGBA", (2 * width, 2 * height))
    pen = ImageDraw.Draw(image)
    for across, edge in ((6, (*theme.INK, 120)), (3, None)):
        for run, (_, colour) in zip(runs, lines, strict=True):
            pen.line((2 * (run - corner)).ravel().tolist(), edge or colour, round(across * scale), "curve")
    return Sprite(image.reduce(2), (int(corner[0]), int(corner[1])), (width, height))


def _place_streaks(overlay: Overlay, scene: Scene, camera: Camera) -> None:
    """Add a scene's streaks, as one sheet."""
    if scene.streaks is not None:
        pixels = camera.project(scene.seen_table.apply(scene.streaks)).reshape(-1, 4)
        seen = pixels[(np.abs(pixels) < 4 * max(camera.size)).all(axis=1)]
        overlay.sprites.append(_streak_sheet(seen.tobytes(), camera.size, overlay.scale))


@lru_cache(maxsize=1)
def _streak_sheet(ends: bytes, size: tuple[int, int], scale: float) -> Sprite:
    """Each widens from its tail to a round head, which shows the way that it goes."""
    mask = Image.new("L", (2 * size[0], 2 * size[1]))
    pen, radius = ImageDraw.Draw(mask), 3 * scale
    for tail, head in 2 * np.frombuffer(ends).reshape(-1, 2, 2):
        x, y = (head - tail) / max(math.dist(head, tail), 1.0) * radius
        pen.polygon([tuple(tail), (head[0] - y, head[1] + x), (head[0] + y, head[1] - x)], 170)
        pen.ellipse((*(head - radius), *(head + radius)), 170)
    image = Image.new("RGBA", size, STREAK_COLOUR)
    image.putalpha(mask.reduce(2))
    return Sprite.trimmed(image)
