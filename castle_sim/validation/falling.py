"""Cards and paper that fall through still air."""

import math
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.shapes import Shape, card_shape
from castle_sim.cards.stock import Kind, Stock
from castle_sim.physics.air import Air
from castle_sim.physics.engines import ENGINES, make_world
from castle_sim.physics.world import SupportMotion
from castle_sim.units import DEG, GRAM, MM, G
from castle_sim.validation.case import Basis, Case, KnownMiss

SQUARE_DRAG = 1.17
HIGH = 20.0  # m: nothing reaches the table.
# The Falling-Paper data set (Howison, Hughes and Iida, 2020) dropped squares of this paper, with such sides.
PAPER_DENSITY, PAPER_SIDES = 70 * GRAM, (30 * MM, 100 * MM)
PAPER_DROPS, ASKEW = 48, 3 * DEG  # How far from its intended angle a square is let go is an assumption.


class Release(NamedTuple):
    """How the real squares were let go, and the quartiles and median of what they did."""

    name: str
    height: float
    angle: float
    descents: tuple[float, float, float]  # m/s
    drifts: tuple[float, float, float]  # m


RELEASES = (
    Release("flat", 1.0, 0.0, (0.72, 0.76, 0.83), (0.13, 0.25, 0.36)),
    Release("on edge", 1.1, 90 * DEG, (0.72, 0.76, 0.85), (0.30, 0.61, 0.77)),
)
_TOO_STEADY = "the air's law sheds no vortices, so a square that is let go flat stays so for too long."
_GLIDES = "a square that is let go on edge goes farther sideways than real ones, which also bend."
KNOWN_MISSES = {
    ("flat", "descent"): tuple(KnownMiss(engine, _TOO_STEADY, (0.83, 0.95)) for engine in ENGINES),
    ("flat", "drift"): tuple(KnownMiss(engine, _TOO_STEADY, (0.03, 0.13)) for engine in ENGINES),
    ("on edge", "descent"): tuple(KnownMiss(engine, _GLIDES, (0.68, 0.9)) for engine in ENGINES),
    ("on edge", "drift"): tuple(KnownMiss(engine, _GLIDES, (0.77, 1.15)) for engine in ENGINES),
}


def cases() -> Iterator[Case]:
    speed = math.sqrt(2 * Stock.of().areal_density * G / (Air().density * SQUARE_DRAG))
    yield Case.within("A card falling flat reaches its terminal speed", speed, 0.03, "m/s", _terminal_speed)
    for release in RELEASES:
        figures = ("descent", release.descents, "m/s"), ("drift", release.drifts, "m")
        for figure, (low, _, high), unit in figures:
            name = f"Paper squares let go {release.name}: median {figure}, within the real quartiles"
            measure, misses = partial(_median, release, figure), KNOWN_MISSES[release.name, figure]
            yield Case(name, (low + high) / 2, (high - low) / 2, unit, measure, misses, Basis.MEASUREMENT)


def _terminal_speed(engine: str) -> float:
    world = make_world(engine, 0.5, 0.5, air=Air())
    world.add(card_shape(Kind.HEKI, Stock.of()), Poses.at((0, 0, HIGH)))
    world.step(SupportMotion.at_rest(round(1.0 / world.step_s)))
    return -world.velocities()[0, 2]


def _median(release: Release, figure: str, engine: str) -> float:
    return float(np.median(_dropped(release, engine)[figure]))


@cache
def _dropped(release: Release, engine: str) -> dict[str, list[float]]:
    """They fall together, too far apart to meet or to shelter each other."""
    world, rng = make_world(engine, 0.5, 0.5, air=Air(sheltering=False)), np.random.default_rng(0)
    for drop, side in enumerate(np.linspace(*PAPER_SIDES, PAPER_DROPS)):
        square = Shape.of(Poses.at((0, 0, 0))[None], np.full((1, 2), side / 2), 0.1 * MM, PAPER_DENSITY)
        roll, pitch = rng.normal(0.0, ASKEW, 2)
        world.add(
            square, Poses.at((10.0 * drop, 0, HIGH), turned(release.angle + roll, 0) @ turned(pitch, 1))
        )
    start, seconds, frames = world.poses().position, 2.5, 125
    moved = world.step(SupportMotion.at_rest(round(seconds / world.step_s)), frames).poses.position - start
    times = np.linspace(0, seconds, frames + 1)[1:]
    found: dict[str, list[float]] = {"descent": [], "drift": []}
    for x, y, z in moved.transpose(1, 2, 0):
        landed = np.interp(release.height, np.maximum.accumulate(-z), times)
        found["descent"].append(release.height / landed)
        found["drift"].append(np.interp(landed, times, np.hypot(x, y)))
    return found
