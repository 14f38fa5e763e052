"""One card or block, on the table or falling through air, against theory, USGS SLAMMER and real drops."""

import math
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.building.settling import rest
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.shapes import Shape, card_shape
from castle_sim.cards.stock import Kind, Stock
from castle_sim.motion.record import Record, Recorded
from castle_sim.physics.air import Air
from castle_sim.physics.engines import ENGINES, make_world
from castle_sim.physics.world import SupportMotion, World
from castle_sim.units import DEG, GRAM, MM, G
from castle_sim.validation.case import Basis, Case, KnownMiss, threshold
from castle_sim.validation.rigs import DOWN, keep_on, step_under

BLOCK = (20 * MM, 120 * MM)  # Width and height.
# SLAMMER's displacements in cm for Kobe 1995, Takatori 090, scaled to 0.4 g: by yield in g, and sign.
SLAMMER = {(0.1, 1): 72.42, (0.1, -1): 62.86, (0.2, 1): 12.86, (0.2, -1): 6.66}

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
    drop = G * 0.4**2 / 2 / MM
    yield Case.within("Free fall for 0.4 s", drop, 0.01, "mm", _free_fall)
    slide = (0.6 - 0.4) * G * 0.3**2 / 2 / MM
    for degrees in (0, 30, 45):
        name = f"Flat card slides at 0.6 g, towards {degrees}°"
        yield Case.within(
            name, slide, 0.01, "mm", partial(_slide, direction=degrees * DEG, g=0.6, seconds=0.3)
        )
    sticking = partial(_slide, direction=0.0, g=0.95 * 0.4, seconds=2.0)
    yield Case("Flat card sticks at 0.95 of its limit", 0.0, 0.001, "mm", sticking)
    slip = 2 * (2 - 0.5) * G * 0.05**2 / (2 * 0.5) / MM
    yield Case.within("Tablecloth, 2 g for 0.05 s", slip, 0.01, "mm", _tablecloth)
    for seconds in (0.1, 0.2):
        expected = housner_threshold(seconds)
        name = f"Housner's block overturns, {seconds:g} s pulse"
        yield Case.within(name, expected, 0.03, "g", partial(_overturning, seconds=seconds))
    # With lengths times s and times by √s, the accelerations are the same.
    expected, measure = housner_threshold(0.1), partial(_overturning, seconds=0.1, scale=4.0)
    yield Case.within("Housner's block, 4 times the size, 0.2 s pulse", expected, 0.03, "g", measure)


def slammer_cases(takatori: Record) -> Iterator[Case]:
    for (yield_g, sign), expected in SLAMMER.items():
        name = f"SLAMMER's block, yield {yield_g:g} g, {'normal' if sign > 0 else 'inverse'}"
        measure = partial(_downhill, record=takatori.scaled(sign), yield_g=yield_g)
        yield Case.within(name, expected, 0.01, "cm", measure)


def housner_threshold(seconds: float) -> float:
    """The rectangular pulse, in g, that just overturns the block."""
    frequency = math.sqrt(3 * G / (4 * math.hypot(*BLOCK) / 2))
    return math.atan2(*BLOCK) / (1 - math.exp(-frequency * seconds))


def _flat_card(engine: str, friction: float) -> World:
    world, stock = make_world(engine, friction, friction), Stock.of()
    world.add(card_shape(Kind.HEKI, stock), Poses.at((0, 0, stock.thickness / 2)))
    rest(world, 0.05)
    return world


def _accelerate(world: World, acceleration: Floats, seconds: float) -> Floats:
    """How far the first body moves meanwhile."""
    before = world.poses().position[0]
    keep_on(world, DOWN - acceleration, seconds)
    return world.poses().position[0] - before


def _free_fall(engine: str) -> float:
    world = make_world(engine, 0.5, 0.5)
    world.add(card_shape(Kind.HEKI, Stock.of()), Poses.at((0, 0, 2), turned(1.0, axis=0)))
    return -_accelerate(world, np.zeros(3), 0.4)[2] / MM


def _slide(engine: str, direction: float, g: float, seconds: float) -> float:
    moved = _accelerate(_flat_card(engine, 0.4), g * G * turned(direction)[:, 0], seconds)
    return math.hypot(*moved[:2]) / MM


def _tablecloth(engine: str) -> float:
    world = _flat_card(engine, 0.5)
    moved = _accelerate(world, np.array([2 * G, 0, 0]), 0.05) + _accelerate(world, np.zeros(3), 0.3)
    return -moved[0] / MM


def _overturning(engine: str, seconds: float, scale: float = 1.0) -> float:
    # Two side plates have the same inertia about the rocking edge, for their mass, as a solid block.
    upright, stock, slower = turned(math.pi / 2, axis=0), Stock.of(), math.sqrt(scale)
    sides = Poses.stack([Poses.at((0, y * scale, 0), upright) for y in (-30 * MM, 30 * MM)])
    block = Shape.of(
        sides, scale * np.array([BLOCK, BLOCK]) / 2, scale * stock.thickness, stock.areal_density
    )

    def overturns(g: float) -> bool:
        world = make_world(engine, 1.0, 1.0)
        world.add(block, Poses.at((0, 0, scale * BLOCK[1] / 2)))
        rest(world, 0.05)
        _accelerate(world, np.array([g * G, 0, 0]), seconds * slower)
        return bool(rest(world, slower).rotation[-1, 0, 2, 2] < math.cos(2 * math.atan2(*BLOCK)))

    return threshold(overturns, housner_threshold(seconds))


def _downhill(engine: str, record: Record, yield_g: float) -> float:
    """Slope the table so that the card slides downhill at `yield_g`, and never up; shake along it."""
    friction = 0.6
    slope = math.acos(yield_g / math.hypot(friction, 1)) - math.atan2(1, friction)
    world, motion = _flat_card(engine, friction), Recorded(record, 0.0, peak=0.4 * G)
    times = (np.arange(round(motion.duration / world.step_s)) + 0.5) * world.step_s
    gravity = G * np.array([-math.sin(slope), 0, -math.cos(slope)]) - motion.acceleration(times)
    step_under(world, gravity)
    return -100 * world.poses().position[0, 0]


def falling_cases() -> Iterator[Case]:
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
