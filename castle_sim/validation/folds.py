"""Folded cards, against the closed forms for columns, creases and corrugations."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.shapes import Shape, card_shape
from castle_sim.cards.stock import Stock
from castle_sim.physics.engines import make_world
from castle_sim.physics.flexible.tuning import POISSON
from castle_sim.physics.world import World
from castle_sim.units import DEG, MM, G
from castle_sim.validation.bending import STIFFNESS, THICKNESS, WEIGHT
from castle_sim.validation.case import Case, threshold
from castle_sim.validation.rigs import DOWN, bring_on, carried, hold, keep_on, located

WIDTH, LENGTH = 76 * MM, 127 * MM
PANEL = WIDTH / 2
CORNER = [(PANEL / MM, 90.0)]
PLEATS = 6
FAN = [(WIDTH / MM * fold / PLEATS, 120.0 * (-1) ** fold) for fold in range(1, PLEATS)]
FREE_HINGE = 1e6  # mm of crease length
SOFT_CREASE = 3_000.0  # mm. A panel is then 80 times as stiff as its crease.
ON_EDGE = turned(-math.pi / 2, axis=0)  # A card's own z points along the table's y.
# From which side a corner column is pushed, as the heading of the push, and the share of b/L that tips it.
TIPPING = {"over a panel's foot": (-135 * DEG, 1 / 2), "towards its open side": (90 * DEG, math.sqrt(1 / 2))}


def cases() -> Iterator[Case]:
    case = partial(Case.within, needs_bending=True)
    for name, (heading, share) in TIPPING.items():
        g = share * PANEL / LENGTH
        rigid = partial(tipping_g, heading=heading, near=g)
        yield Case.within(f"Folds: a rigid corner tips {name}", g, 0.05, "g", rigid)
        yield case(f"Folds: a corner tips {name}", g, 0.05, "g", partial(rigid, bending=True))
    factor = (PANEL / LENGTH) ** 2 + 6 * (1 - POISSON) / math.pi**2
    load = 2 * math.pi**2 * STIFFNESS * factor / PANEL
    yield case("Folds: a corner with a free hinge buckles", load, 0.15, "N", buckling_load)
    opening = 0.0
    for _ in range(50):
        opening = WEIGHT * PANEL**2 * math.sin(45 * DEG + opening / 2) / 2 * SOFT_CREASE * MM / STIFFNESS
    yield case("Folds: a soft crease opens", opening / DEG, 0.05, "°", opening_deg)
    gain = (1 - POISSON**2) * (WIDTH / PLEATS * math.sin(60 * DEG) / THICKNESS) ** 2
    yield case("Folds: a fan is stiffer than a flat card", gain, 0.15, "times", fan_stiffening)


def folded_card(
    engine: str,
    folds: list[tuple[float, float]],
    rotation: Floats,
    bending: bool = True,
    friction: float = 1.0,
    crease_length_mm: float | None = None,
) -> tuple[World, Shape]:
    """An index card of the other cases' paper, alone on the table."""
    stock = Stock.of(stiffness_mnm=STIFFNESS / MM, table_friction=friction, crease_length_mm=crease_length_mm)
    spec = stock.cut("folded", (WIDTH / MM, LENGTH / MM), folds=folds)
    shape = card_shape(spec.kind, stock.with_cards(spec))
    world = make_world(engine, 1.0, friction, bending=bending)
    lowest = (points_along(shape, np.array([-1, 1])) @ rotation[2]).min()
    world.add(shape, Poses.at((0, 0, THICKNESS / 2 - lowest), rotation), spec.material)
    return world, shape


def points_along(shape: Shape, lengthways: Floats, across: tuple[float, ...] = (-1, 1)) -> Floats:
    """(panels, across, lengthways, 3): points of each panel, given from -1 to 1, on the card at rest."""
    places = np.array([[(x, y, 0.0) for y in lengthways] for x in across])
    cores = shape.half_extents - shape.thickness / 2
    return shape.rectangles[:, None, None].apply(places * cores[:, None, None])


def tipping_g(engine: str, heading: float, near: float, bending: bool = False) -> float:
    def tips(g: float) -> bool:
        world, _ = folded_card(engine, CORNER, ON_EDGE, bending)
        pushed = (g * G * math.cos(heading), g * G * math.sin(heading), -G)
        bring_on(world, pushed, 0.7, start=DOWN)
        keep_on(world, pushed, 1.0)
        return bool(abs(world.poses().rotation[0, 2, 1]) < math.cos(20 * DEG))

    return threshold(tips, near)


def buckling_path(engine: str, folds: list[tuple[float, float]], crease_length_mm: float) -> Floats:
    """(moments, 2): a column's load, and the farthest that it has bowed, as fingers press its top down."""
    world, shape = folded_card(engine, folds, ON_EDGE, crease_length_mm=crease_length_mm)
    top = points_along(shape, np.array([-1.0]), tuple(np.linspace(-0.8, 0.8, 5)))
    hold(world, top, 4e3 * shape.face_spans[:, 1, None, None], speed=0.1 * MM)  # For an even load.
    watched = points_along(shape, np.linspace(-1, 1, 17))
    upright, path = located(world, shape, watched), [(0.0, 0.0)]
    while path[-1][1] < 3 * THICKNESS:
        keep_on(world, (0.02 * G, 0, -G), 0.05)  # The tilt chooses the side.
        moved = located(world, shape, watched) - upright
        path.append((carried(world, shape), np.linalg.norm(moved[..., :2], axis=-1).max()))
    return np.array(path)


def buckling_load(
    engine: str, folds: list[tuple[float, float]] = CORNER, crease_length_mm: float = FREE_HINGE
) -> float:
    """A buckled plate carries more with the square of its bow, so that line is taken back to no bow."""
    loads, bows = buckling_path(engine, folds, crease_length_mm).T
    buckled = bows > THICKNESS
    return float(np.polyfit(bows[buckled] ** 2, loads[buckled], 1)[1])


def opening_deg(engine: str) -> float:
    ridge_up = turned(math.pi, axis=1)
    world, shape = folded_card(engine, CORNER, ridge_up, friction=0.0, crease_length_mm=SOFT_CREASE)
    bring_on(world, DOWN, 6.0)
    edges = located(world, shape, points_along(shape, np.zeros(1)))[:, :, 0]
    one, other = np.diff(edges, axis=1)[:, 0]
    return 90 - math.acos(one @ other / np.linalg.norm(one) / np.linalg.norm(other)) / DEG


def fan_stiffening(engine: str) -> float:
    """Its ends are held midway up each panel, where a beam neither stretches nor shortens.

    The sag is that of its folds. Its two outer panels also droop, as a beam's section does not.
    """
    world, shape = folded_card(engine, FAN, np.eye(3))
    world.move(0, Poses.at((0, 0, 1)))
    hold(world, points_along(shape, np.array([-1, 1]), across=(0,)), 1e5)
    bring_on(world, DOWN, 0.5)
    ends, middles = located(world, shape, points_along(shape, np.array([-1, 0]), across=(-1,)))[1:, 0, :, 2].T
    return 5 * WEIGHT * (LENGTH - THICKNESS) ** 4 / (384 * STIFFNESS) / float(np.mean(ends - middles))
