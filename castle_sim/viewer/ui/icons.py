"""Line icons, as strokes on a grid of 24 by 24."""

import math
from functools import lru_cache

from PIL import Image, ImageDraw

GRID, STROKE, SUPERSAMPLING = 24, 1.7, 4


def _arc(x: float, y: float, radius: float, start: float = 0, end: float = 360) -> list[float]:
    """Degrees run clockwise from the right."""
    angles = (math.radians(start + (end - start) * step / 24) for step in range(25))
    return [value for a in angles for value in (x + radius * math.cos(a), y + radius * math.sin(a))]


def _mirrored(strokes: list[list[float]]) -> list[list[float]]:
    return [[value if index % 2 else GRID - value for index, value in enumerate(run)] for run in strokes]


_UNDO: list[list[float]] = [[9, 4, 4, 9, 9, 14], [4, 9, *_arc(14.5, 14.5, 5.5, -90, 90), 9, 20]]
_STEP: list[list[float]] = [[5, 5, 15, 12, 5, 19, 5, 5], [19, 5, 19, 19]]
_WAVE = [value for step in range(41) for value in (2 + step / 2, 12 - 6 * math.sin(step * math.pi / 10))]
ICONS: dict[str, list[list[float]]] = {
    "antei": [[2, 20, 22, 20], [3.5, 20, 7.5, 6, 11.5, 20], [14, 20, 14, 6, 21, 6, 21, 20]],
    "tent": [[5.5, 21, 12, 3, 18.5, 21]],
    "floor": [[7, 8, 23, 8, 17, 17, 1, 17, 7, 8], [9, 13, 9, 11.5], [15, 13, 15, 11.5]],
    "card": [[6, 3, 18, 3, 18, 21, 6, 21, 6, 3], [10, 8, 14, 8, 14, 12, 10, 12, 10, 8]],
    "remove": [[4, 7, 20, 7], [9, 7, 9, 4, 15, 4, 15, 7], [6, 7, 7, 21, 17, 21, 18, 7], [12, 11, 12, 17]],
    "turn": [_arc(12, 12, 8, 20, 320), [19, 2.5, 19, 7.5, 14, 7.5]],
    "reset": _mirrored([_arc(12, 12, 8, 20, 320), [19, 2.5, 19, 7.5, 14, 7.5]]),
    "undo": _UNDO,
    "redo": _mirrored(_UNDO),
    "save": [[12, 3, 12, 15], [7, 10, 12, 15, 17, 10], [4, 16, 4, 20, 20, 20, 20, 16]],
    "play": [[7, 4, 20, 12, 7, 20, 7, 4]],
    "pause": [[8, 5, 8, 19], [16, 5, 16, 19]],
    "step": _STEP,
    "back": _mirrored(_STEP),
    "slow": [_arc(12, 13.5, 8), [12, 9, 12, 13.5, 15, 15.5], [9.5, 2, 14.5, 2]],
    "shake": [_WAVE],
    "quake": [[1, 12, 4, 12, 6, 9, 8.5, 16, 11.5, 3, 15, 21, 18, 8, 20, 12, 23, 12]],
    "carry": [[8, 15, 12, 3, 16, 15], [4, 15, 20, 15], [6, 20, 19, 20], [16.5, 17.8, 19, 20, 16.5, 22.2]],
    "table": [
        [2, 14, 22, 14],
        [6, 14, 5, 21],
        [18, 14, 19, 21],
        [9, 4, 6, 7, 9, 10, 6, 7, 18, 7, 15, 4, 18, 7, 15, 10],
    ],
    "snap": [
        [4, 4, *_arc(12, 13, 8, 180, 0), 20, 4, 15, 4, *_arc(12, 13, 3, 0, 180), 9, 4, 4, 4],
        [4, 8, 9, 8],
        [15, 8, 20, 8],
    ],
    "loads": [[8, 9, 16, 9, 20, 21, 4, 21, 8, 9], _arc(12, 6, 3)],
    "bend": [_arc(12, -1, 14, 45, 135), [1, 18, 4, 12.5, 7, 18, 1, 18], [17, 18, 20, 12.5, 23, 18, 17, 18]],
    "exaggerate": [_arc(12, -11, 19, 58, 122), _arc(12, 10.5, 10, 10, 170)],
    "frame": [[4, 9, 4, 4, 9, 4], [15, 4, 20, 4, 20, 9], [20, 15, 20, 20, 15, 20], [9, 20, 4, 20, 4, 15]],
    "help": [[*_arc(12, 8.5, 4.5, 180, 420), 12, 14, 12, 15.5], [12, 20, 12, 20.2]],
    "flag": [[6, 21, 6, 3], [6, 4, 19, 4, 15.5, 8.5, 19, 13, 6, 13]],
    "hint": [[9, 17, *_arc(12, 9, 6.5, 125, 415), 15, 17, 9, 17], [10, 21, 14, 21]],
    "draw": [[3, 21, 21, 21], [3, 17, 21, 17], [12, 13, 12, 3], [8, 7, 12, 3, 16, 7]],
    "pull": [[2, 7, 12, 7, 12, 17, 2, 17, 2, 7], [12, 12, 22, 12], [18, 8, 22, 12, 18, 16]],
    "fast": [[3, 6, 11, 12, 3, 18, 3, 6], [13, 6, 21, 12, 13, 18, 13, 6]],
    "magnify": [_arc(10.5, 10.5, 6.5), [15.5, 15.5, 21, 21]],
    "number": [[10, 4, 8, 20], [16, 4, 14, 20], [5, 9, 20, 9], [4, 15, 19, 15]],
    "wind": [
        [2, 9, *_arc(13, 6, 3, 90, -160)],
        [2, 13, *_arc(19, 10, 3, 90, -130)],
        [2, 17, *_arc(14, 19.5, 2.5, -90, 150)],
    ],
    "air": [[*_arc(7, 14, 4, 90, 270), *_arc(12.5, 10, 5.5, 180, 360), *_arc(18, 14, 4, 270, 450), 7, 18]],
    "pyramid": [[2, 21, 7, 12, 12, 21, 17, 12, 22, 21], [5, 12, 19, 12], [7, 12, 12, 3, 17, 12]],
    "grid": [[3, 8, 16, 8], [16, 3, 16, 16], [21, 16, 8, 16], [8, 21, 8, 8]],
    "weight": [
        [4, 12, 20, 12, 20, 20, 4, 20, 4, 12],
        [4, 16, 20, 16],
        [12, 3, 12, 9],
        [9.5, 6.5, 12, 9, 14.5, 6.5],
    ],
    "coin": [_arc(12, 15, 6.5), _arc(12, 15, 2), [12, 1, 12, 5], [7, 3, 7, 6], [17, 3, 17, 6]],
    "hand": [
        [7, 14, 7, 5.5, 9.5, 5.5, 9.5, 11, 9.5, 3, 12.5, 3, 12.5, 11, 12.5, 4, 15.5, 4, 15.5, 11],
        [15.5, 6.5, 18.5, 6.5, 18.5, 16, 16, 21, 9, 21, 3, 13, 4.5, 11.5, 7, 14],
    ],
    "share": [[12, 15, 12, 3], [8, 7, 12, 3, 16, 7], [7, 11, 4, 11, 4, 20, 20, 20, 20, 11, 17, 11]],
    "quit": [[6, 6, 18, 18], [18, 6, 6, 18]],
    "fall": [[2, 21, 22, 21], [5, 21, 13, 5], _arc(6, 21, 15, -45, -15), [17.5, 15, 20.5, 17.2, 22.3, 14]],
}


@lru_cache(maxsize=256)
def icon_mask(name: str, side: int) -> Image.Image:
    scale = side * SUPERSAMPLING / GRID
    mask = Image.new("L", (side * SUPERSAMPLING,) * 2)
    pen, nib = ImageDraw.Draw(mask), STROKE * scale / 2 - 0.5
    for stroke in ICONS[name]:
        points = [(x * scale, y * scale) for x, y in zip(stroke[::2], stroke[1::2], strict=True)]
        pen.line(points, 255, round(STROKE * scale))
        for x, y in points:
            pen.ellipse((x - nib, y - nib, x + nib, y + nib), 255)
    return mask.reduce(SUPERSAMPLING)
