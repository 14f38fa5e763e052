"""A real cube, tossed onto a table. Each engine starts from the first row of a toss, and predicts the rest.

The measurements and the cube's figures are those of the DAIR Lab of the University of Pennsylvania
(github.com/DAIRLab/dair_pll, BSD licence). Nothing is fitted. Neither engine models the cube's restitution.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.shapes import Shape
from castle_sim.physics.engines import make_world
from castle_sim.physics.world import SupportMotion
from castle_sim.units import DEG, MM
from castle_sim.validation.case import Basis, Case, KnownMiss
from castle_sim.validation.toss_file import ROW_S, Toss

WIDTH, MASS, INERTIA, FRICTION = 0.1048, 0.37, 8.1e-4, 0.18  # m, kg, kg·m²
WALL = 0.3 * MM  # As thin as a card, so that the corners are as square as a card's.
MOST_POSITION_ERROR, MOST_ROTATION_ERROR = 14.5, 18.0  # Percent of the width; degrees.
_SET_FOR_CARDS = (
    "its contacts are set for thin cards, and push an overlapping cube out hard. That is part of the error."
)


class Errors(NamedTuple):
    """Means over the rows of a toss, or over tosses."""

    position: float  # In percent of the cube's width.
    rotation: float  # In degrees.


def cases(tosses: Sequence[Toss]) -> Iterator[Case]:
    @cache
    def mean_errors(engine: str) -> Errors:
        return Errors(*np.mean([toss_errors(engine, toss) for toss in tosses], axis=0))

    def case(name: str, error: str, most: float, unit: str, on_bullet: tuple[float, float]) -> Case:
        def measure(engine: str) -> float:
            return getattr(mean_errors(engine), error)

        known = (KnownMiss("bullet", _SET_FOR_CARDS, on_bullet),)
        return Case(name, 0, most, unit, measure, known, Basis.MEASUREMENT)

    yield case("Cube tosses: error in position, of the width", "position", MOST_POSITION_ERROR, "%", (21, 25))
    yield case("Cube tosses: error in rotation", "rotation", MOST_ROTATION_ERROR, "°", (24, 29))


@cache
def cube() -> Shape:
    """Six thin faces, and a weight in the middle that gives the whole its true mass and inertia."""
    normals = [turned(math.pi / 2, axis=0), turned(math.pi / 2, axis=1), np.eye(3)]
    faces = [Poses.at(side * (WIDTH - WALL) / 2 * axes[:, 2], axes) for axes in normals for side in (-1, 1)]
    half_sizes = np.array([(WIDTH / 2, WIDTH / 2)] * 6 + [(WALL / 2, WALL / 2)])
    rectangles = Poses.stack([*faces, Poses.at((0, 0, 0))])

    def with_shell(share: float) -> Shape:
        masses = MASS * np.array([share / 6] * 6 + [1 - share])
        return Shape(rectangles, half_sizes, masses, WALL, np.zeros(len(masses), bool), np.empty((0, 4)))

    core, shell = (with_shell(share).inertia[0, 0] for share in (1e-9, 1.0))
    return with_shell((INERTIA - core) / (shell - core))


def toss_errors(engine: str, toss: Toss) -> Errors:
    simulated = Poses.concatenate([toss.poses[:1], _thrown(engine, toss)])
    distances = np.linalg.norm(simulated.position - toss.poses.position, axis=1)
    cosines = (np.einsum("nij,nij->n", simulated.rotation, toss.poses.rotation) - 1) / 2
    return Errors(100 * distances.mean() / WIDTH, np.arccos(cosines.clip(-1, 1)).mean() / DEG)


def _thrown(engine: str, toss: Toss) -> Poses:
    """The simulated cube at each row after the first."""
    steps_per_row, rows = _steps_per_row(engine), len(toss.poses) - 1
    world = make_world(engine, FRICTION, FRICTION, ROW_S / steps_per_row)
    world.move(world.add(cube(), toss.poses[0]), toss.poses[0], toss.launch)
    return world.step(SupportMotion.at_rest(rows * steps_per_row), frames=rows).poses[:, 0]


@cache
def _steps_per_row(engine: str) -> int:
    """The number that comes nearest to the engine's own step."""
    return round(ROW_S / make_world(engine, FRICTION, FRICTION).own_step_s)
