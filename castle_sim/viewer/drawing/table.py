"""The low table: its outline, and what its top is made of."""

from itertools import pairwise, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from castle_sim.arrays import Floats
from castle_sim.cards.art.canvas import Colour
from castle_sim.games.table import TABLE_HEIGHT
from castle_sim.scenario.materials import SURFACES
from castle_sim.units import MM

EDGE_RADIUS, THICKNESS = 4 * MM, 30 * MM
LEG_INSETS = (40 * MM, 90 * MM)
GRAIN_SIZE = (1024, 1024)  # Rows across the grain, columns along it.
PLANKS = 4
EARLY_WOOD, LATE_WOOD = (208, 166, 118), (138, 92, 56)
COVERS = {"felt": ((52, 112, 78), 0.05), "glass": ((150, 184, 190), 0.0)}  # A colour, and how rough it looks.
CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)])


def top_vertices() -> Floats:
    """Rows for table.vert: a top whose edge rolls over into the side."""
    rolls = np.linspace(0, np.pi / 2, 4)
    # Each ring: 0 at the middle or else 1, the inset, the height, and the normal's angle from the vertical.
    rings = [
        (0.0, 0.0, 0.0, 0.0),
        *((1.0, EDGE_RADIUS * (1 - np.sin(a)), EDGE_RADIUS * (np.cos(a) - 1), a) for a in rolls),
        (1.0, 0.0, -THICKNESS, np.pi / 2),
    ]
    quads = []
    for one, other in pairwise(CORNERS):
        outward = (one + other) / 2
        grid = [
            [(*out * end, *-inset * out * end, *outward * np.sin(a), np.cos(a), z) for end in (one, other)]
            for out, inset, z, a in rings
        ]
        quads += [(inner[0], outer[0], outer[1], inner[1]) for inner, outer in pairwise(grid)]
    return _triangles(quads)


def leg_vertices() -> Floats:
    middle, half = sum(LEG_INSETS) / 2, (LEG_INSETS[1] - LEG_INSETS[0]) / 2
    quads = []
    for leg, (one, other) in product(CORNERS[:4], pairwise(CORNERS)):
        corners = (one, THICKNESS), (one, TABLE_HEIGHT), (other, TABLE_HEIGHT), (other, THICKNESS)
        normal = (*(one + other) / 2, 0.0)
        quads.append([(*leg, *(half * end - middle * leg), *normal, -depth) for end, depth in corners])
    return _triangles(quads)


def _triangles(quads: list[Any]) -> Floats:
    return np.array(quads, float)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 8)


def surface_of(table_friction: float) -> str:
    """A stock keeps only the friction that its surface stands for."""
    return next((name for name in COVERS if SURFACES[name] == table_friction), "wood")


def surface_picture(name: str) -> NDArray[np.uint8]:
    """In RGBA. It tiles without a seam, and is the same every time."""
    rng = np.random.default_rng(11)
    if name not in COVERS:
        return _mixed(EARLY_WOOD, LATE_WOOD, _wood_darkness(rng))
    colour, roughness = COVERS[name]
    return _mixed(colour, (0, 0, 0), -roughness * (_noise(rng, 0.6, 0.4) + 0.25 * _noise(rng, 14, 6)))


def _mixed(light: Colour, dark: Colour, darkness: Floats) -> NDArray[np.uint8]:
    picture = np.full((*GRAIN_SIZE, 4), 255, np.uint8)
    for channel, (start, end) in enumerate(zip(light, dark, strict=True)):
        picture[..., channel] = (start + darkness * (end - start)).clip(0, 255)
    return picture


def _wood_darkness(rng: np.random.Generator) -> Floats:
    rows, columns = GRAIN_SIZE
    across = np.arange(rows, dtype=np.float32)[:, None] / rows
    sway, blotches, fibres = (_noise(rng, *size) for size in ((42, 130), (30, 160), (0.7, 22)))
    rings = 52 * across + 1.5 * sway + 0.05 * fibres
    rings -= np.floor(rings)
    late = np.minimum((rings / 0.8) ** 2.5, (1 - rings) / 0.2)
    darkness = 0.30 + 0.24 * late + 0.06 * blotches + 0.055 * fibres
    # Planks come from different parts of the log, and meet in a fine dark joint.
    for plank in np.split(darkness, PLANKS):
        plank[:] = np.roll(plank, rng.integers(columns), axis=1) + rng.uniform(-0.06, 0.06)
        plank[0] += 0.3
    return np.roll(darkness, rows // PLANKS // 2, axis=0)


def _noise(rng: np.random.Generator, across: float, along: float) -> Floats:
    """Periodic noise of unit spread, blurred over so many pixels across and along the grain."""
    rows, columns = np.fft.fftfreq(GRAIN_SIZE[0])[:, None], np.fft.rfftfreq(GRAIN_SIZE[1])
    phases = rng.random((len(rows), len(columns)))
    kept = columns * along < 1  # The blur leaves nothing of shorter waves.
    blur = -2 * np.pi**2 * ((rows * across) ** 2 + (columns[kept] * along) ** 2)
    waves = np.exp(blur.clip(-30) + 2j * np.pi * phases[:, kept])  # Tinier numbers are slow to add.
    noise = np.fft.irfft2(waves.astype(np.complex64), GRAIN_SIZE)
    return (noise - noise.mean()) / noise.std()
