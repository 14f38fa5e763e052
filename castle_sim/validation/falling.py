"""Cards and paper that fall through still air."""

import math
from collections.abc import Iterator

import numpy as np

from castle_sim.cards.poses import Poses, matrices
from castle_sim.cards.shapes import Shape, card_shape
from castle_sim.cards.stock import Kind, Stock
from castle_sim.physics.air import Air
from castle_sim.physics.engines import make_world
from castle_sim.physics.world import SupportMotion
from castle_sim.units import GRAM, MM, G
from castle_sim.validation.case import Basis, Case, KnownMiss

SQUARE_DRAG = 1.17
# The Falling-Paper data set (Howison, Hughes and Iida, 2020): 92 drops of squares of 70 g/m² paper, in m/s.
PAPER_QUARTILES = (0.70, 0.90)
PAPER_DENSITY = 70 * GRAM
# Assumed: their sizes, the height, and that they were let go at any angle.
PAPER_SIDES, PAPER_HEIGHT, PAPER_DROPS = (50 * MM, 100 * MM), 1.1, 24
HIGH = 20.0  # m: nothing reaches the table.


def cases() -> Iterator[Case]:
    speed = math.sqrt(2 * Stock.of().areal_density * G / (Air().density * SQUARE_DRAG))
    yield Case("A card falling flat reaches its terminal speed", speed, 0.03 * speed, "m/s", _terminal_speed)
    low, high = PAPER_QUARTILES
    name = "Paper squares' median descent, within the real quartiles"
    misses = (
        KnownMiss("bullet", "it has no added mass, which is over half of such a square's own.", (0.6, low)),
    )
    yield Case(name, (low + high) / 2, (high - low) / 2, "m/s", _paper_descent, misses, Basis.MEASUREMENT)


def _terminal_speed(engine: str) -> float:
    world = make_world(engine, 0.5, 0.5, air=Air())
    world.add(card_shape(Kind.HEKI, Stock.of()), Poses.at((0, 0, HIGH)))
    world.step(SupportMotion.at_rest(round(1.0 / world.step_s)))
    return -world.velocities()[0, 2]


def _paper_descent(engine: str) -> float:
    """They fall together, too far apart to meet or to shelter each other."""
    world, rng = make_world(engine, 0.5, 0.5, air=Air()), np.random.default_rng(0)
    for drop in range(PAPER_DROPS):
        half, turn = rng.uniform(*PAPER_SIDES) / 2, rng.normal(size=4)
        square = Shape.of(Poses.at((0, 0, 0))[None], np.full((1, 2), half), 0.1 * MM, PAPER_DENSITY)
        world.add(square, Poses.at((10.0 * drop, 0, HIGH), matrices(turn / np.linalg.norm(turn))))
    seconds, frames = 2.0, 50
    seen = world.step(SupportMotion.at_rest(round(seconds / world.step_s)), frames).poses
    depths, times = HIGH - seen.position[..., 2].T, np.linspace(0, seconds, frames + 1)[1:]
    # A square that is still on its way counts as slower than the median, which is all that matters.
    taken = [np.interp(PAPER_HEIGHT, np.maximum.accumulate(depth), times) for depth in depths]
    return PAPER_HEIGHT / float(np.median(taken))
