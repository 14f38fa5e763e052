"""The round wooden table: its outline and its grain."""

import numpy as np
from numpy.typing import NDArray

from castle_sim.arrays import Floats
from castle_sim.units import MM

SEGMENTS = 128
EDGE_RADIUS, THICKNESS = 7 * MM, 30 * MM
GRAIN_SIZE = (1024, 1024)  # Rows across the grain, columns along it.
PLANKS = 4
EARLY_WOOD, LATE_WOOD = np.array([208, 166, 118]), np.array([138, 92, 56])


def table_vertices() -> Floats:
    """Rows for table.vert: a top whose edge rolls over into the side."""
    rolls = np.linspace(0, np.pi / 2, 5)
    # Each ring: 0 at the middle or else 1, the inset, the height, and the normal's angle from the vertical.
    rings = [
        (0.0, 0.0, 0.0, 0.0),
        *((1.0, EDGE_RADIUS * (1 - np.sin(a)), EDGE_RADIUS * (np.cos(a) - 1), a) for a in rolls),
        (1.0, 0.0, -THICKNESS, np.pi / 2),
    ]
    angles = np.linspace(0, 2 * np.pi, SEGMENTS + 1)
    outward, ones = np.column_stack([np.cos(angles), np.sin(angles)]), np.ones(SEGMENTS + 1)
    grid = np.array(
        [
            np.column_stack([outward * out, inset * ones, z * ones, outward * np.sin(a), np.cos(a) * ones])
            for out, inset, z, a in rings
        ]
    )
    inner, outer, outer_next, inner_next = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    return np.stack([inner, outer, outer_next, inner, outer_next, inner_next], axis=2).reshape(-1, 7)


def wood_grain() -> NDArray[np.uint8]:
    """An RGBA picture of planks that tiles without a seam. It is the same every time."""
    rng = np.random.default_rng(11)
    rows, columns = GRAIN_SIZE
    across = np.arange(rows)[:, None] / rows
    sway, blotches, fibres = (_noise(rng, *size) for size in ((42, 130), (30, 160), (0.7, 22)))
    rings = (52 * across + 1.5 * sway + 0.05 * fibres) % 1
    late = np.where(rings < 0.8, (rings / 0.8) ** 2.5, (1 - rings) / 0.2)
    darkness = 0.30 + 0.24 * late + 0.06 * blotches + 0.055 * fibres
    # Planks come from different parts of the log, and meet in a fine dark joint.
    for plank in np.split(darkness, PLANKS):
        plank[:] = np.roll(plank, rng.integers(columns), axis=1) + rng.uniform(-0.06, 0.06)
        plank[0] += 0.3
    colours = EARLY_WOOD + np.roll(darkness, rows // PLANKS // 2, axis=0)[..., None] * (
        LATE_WOOD - EARLY_WOOD
    )
    return np.dstack([colours.clip(0, 255), np.full(GRAIN_SIZE, 255)]).astype(np.uint8)


def _noise(rng: np.random.Generator, across: float, along: float) -> Floats:
    """Periodic noise of unit spread, blurred over so many pixels across and along the grain."""
    rows, columns = np.fft.fftfreq(GRAIN_SIZE[0])[:, None], np.fft.rfftfreq(GRAIN_SIZE[1])
    blur = np.exp(-2 * np.pi**2 * ((rows * across) ** 2 + (columns * along) ** 2))
    noise = np.fft.irfft2(blur * np.exp(2j * np.pi * rng.random(blur.shape)))
    return (noise - noise.mean()) / noise.std()
