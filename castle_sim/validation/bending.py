"""Cards that bend, against the closed forms for plates, and against rigid cards."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.building.settling import rest
from castle_sim.cards.material import Material
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.shapes import Shape
from castle_sim.physics.engines import make_world
from castle_sim.physics.flexible.tuning import POISSON
from castle_sim.physics.world import World
from castle_sim.units import MM, G
from castle_sim.validation.case import Case, threshold
from castle_sim.validation.castles import tipping, tipping_g
from castle_sim.validation.collapses import of_toppling
from castle_sim.validation.rigs import DOWN, bring_on, carried, hold, keep_on, located

STIFFNESS, AREAL_DENSITY, THICKNESS = 10e-3, 0.3, 0.3 * MM
NARROW = STIFFNESS * (1 - POISSON**2)  # A narrow strip is free to curl the other way across its width.
WEIGHT = AREAL_DENSITY * G  # For each area.
JAW = 0.5 * MM  # A clamp is two rows of fingers, this far apart.
FINGERS = 25  # In a row. With fewer than it has shapes across, a wide sheet sags between them.
OVERHANG, SQUARE = 75 * MM, 200 * MM
# Leissa's frequencies of a free square plate, and a bend (by term of `cards.bends`) that excites each.
VIBRATIONS = {"twist": (13.47, {4: 1}), "saddle": (19.60, {3: 1, 5: -1}), "dome": (24.27, {3: 1, 5: 1})}
UPRIGHT = turned(-math.pi / 2, axis=1)  # A card's own x points up.


def cases() -> Iterator[Case]:
    case = partial(Case.within, needs_bending=True)
    for name, width, stiffness in (("narrow", 6 * MM, NARROW), ("wide", 900 * MM, STIFFNESS)):
        droop = WEIGHT * OVERHANG**4 / (8 * stiffness) / MM
        yield case(f"Bending: a {name} strip droops", droop, 0.05, "mm", partial(_droop, width=width))
    # A Heki is neither narrow nor wide, so this is midway, and the tolerance spans both.
    load = math.pi**2 * (NARROW + STIFFNESS) / 2 * 62 * MM / (88 * MM) ** 2
    yield case("Bending: a pinned wall buckles", load, 0.05, "N", _buckling_load)
    height = (7.837 * NARROW / WEIGHT) ** (1 / 3) / MM
    measure = partial(_greatest_height, near=height)
    yield case("Bending: a strip falls under its own weight", height, 0.05, "mm", measure)
    for name, (frequency, terms) in VIBRATIONS.items():
        name = f"Bending: a free plate vibrates as a {name}"
        yield case(name, frequency, 0.05, "", partial(_frequency, terms=terms))
    rigid = tipping_g(5)
    stiff = partial(tipping, storeys=5, bending=True, stiffness_mnm=(13_000, 6_000), halvings=4)
    yield case("Bending: roofed 5, 1,000 times as stiff, tips", rigid, 0.05, "g", stiff)
    yield from of_toppling("Bending: toppled six storeys,", storeys=6, bending=True)


def _sheet(engine: str, length: float, width: float, pose: Poses) -> tuple[World, Shape]:
    world = make_world(engine, 1.0, 1.0, bending=True)
    shape = Shape.of(Poses.at((0, 0, 0))[None], np.array([[length, width]]) / 2, THICKNESS, AREAL_DENSITY)
    world.add(shape, pose, Material(1.0, 1.0, (STIFFNESS, STIFFNESS)))
    return world, shape


def _across(shape: Shape, places: list[float]) -> Floats:
    """Points for rows of fingers across a sheet, at places along its length."""
    across = np.linspace(-1, 1, FINGERS) * shape.half_sizes[0, 1]
    return np.array([(x, y, 0.0) for x in places for y in across])


def _clamped(engine: str, free_length: float, width: float, rotation: Floats) -> tuple[World, Shape]:
    world, shape = _sheet(engine, free_length + JAW, width, Poses.at((0, 0, 1), rotation))
    end = -shape.half_sizes[0, 0]
    hold(world, _across(shape, [end, end + JAW]), 1e9 * width / FINGERS)
    return world, shape


def _tip(world: World, shape: Shape) -> Floats:
    return located(world, shape, np.array([shape.half_sizes[0, 0], 0, 0]))


def _droop(engine: str, width: float) -> float:
    world, shape = _clamped(engine, OVERHANG, width, np.eye(3))
    bring_on(world, DOWN, 4.0)
    return (1 - _tip(world, shape)[2]) / MM


def _buckling_load(engine: str) -> float:
    """Fingers press its top down by 0.5 mm, far past buckling. A slight tilt chooses the side."""
    world, shape = _sheet(engine, 88 * MM, 62 * MM, Poses.at((0, 0, 44 * MM), UPRIGHT))
    hold(world, _across(shape, [44 * MM]), 1e4 / FINGERS, speed=0.5 * MM)
    keep_on(world, (0.1 * G, 0, -G), 1.0)
    return carried(world, shape)


def _greatest_height(engine: str, near: float) -> float:
    def falls(height_mm: float) -> bool:
        world, shape = _clamped(engine, height_mm * MM, 10 * MM, UPRIGHT)
        for _ in range(40):
            keep_on(world, (2e-4 * G, 0, -G), 0.1)
            if abs(_tip(world, shape)[0]) > 20 * MM:
                return True
        return False

    return threshold(falls, near)


def _frequency(engine: str, terms: dict[int, int]) -> float:
    """ω·a²·√(m/D), from the moments at which the plate passes through flat."""
    bend = np.zeros((3, 6))
    bend[2, list(terms)] = np.multiply(list(terms.values()), 0.01 * MM)  # Too little to stretch it.
    world, _ = _sheet(engine, SQUARE, SQUARE, Poses.at((0, 0, 10)).bent_by(bend))
    swing = rest(world, 1.0, frames=1000).bend_in(6)[:, 0, 2] @ bend[2]
    passes = np.flatnonzero(swing[:-1] * swing[1:] < 0)
    times = (passes + swing[passes] / (swing[passes] - swing[passes + 1])) / 1000
    return float(math.pi / np.diff(times).mean() * SQUARE**2 * math.sqrt(AREAL_DENSITY / STIFFNESS))
