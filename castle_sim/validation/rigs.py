"""What the cases' experiments share: their scenario, the gravity that cards feel, and fingers."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from castle_sim.arrays import Floats
from castle_sim.cards.bends import placed_points
from castle_sim.cards.shapes import Shape
from castle_sim.physics.world import TABLE, Grip, SupportMotion, World
from castle_sim.scenario import Scenario, load
from castle_sim.units import G

DOWN = np.array([0.0, 0.0, -G])


def ideal(engine: str, castle: dict[str, Any], **keys: object) -> Scenario:
    """Rigid cards and a perfect hand, unless the `keys` say otherwise."""
    return load({"engine": engine, "bending": False, "hand": "perfect", "castle": castle, **keys})


def roofed(storeys: int) -> dict[str, Any]:
    return {"storeys": storeys, "cap": "roof"}


def step_under(world: World, gravities: Floats) -> None:
    """One step for each row."""
    still = np.zeros_like(gravities)
    world.step(SupportMotion(gravities, still, still))


def keep_on(world: World, gravity: ArrayLike, seconds: float) -> None:
    step_under(world, np.tile(gravity, (round(seconds / world.step_s), 1)))


def bring_on(world: World, gravity: ArrayLike, seconds: float, start: ArrayLike = (0, 0, 0)) -> None:
    """Slowly, so that nothing swings."""
    share = np.sin(np.linspace(0, np.pi / 2, round(seconds / world.step_s))) ** 2
    step_under(world, np.add(start, np.outer(share, np.subtract(gravity, start))))


def hold(world: World, points: Floats, stiffnesses: Floats | float, speed: float = 0.0) -> None:
    """A finger at each point of the first body, which presses it down at a `speed`."""
    each = np.broadcast_to(stiffnesses, points.shape[:-1]).ravel()
    for hand, (point, stiffness) in enumerate(zip(points.reshape(-1, 3), each, strict=True)):
        target = world.poses()[0].apply(point)
        world.hold(Grip(0, point, target, np.array([0, 0, -speed]), stiffness, max_force=1e3), hand)


def located(world: World, shape: Shape, points: Floats) -> Floats:
    """Where points of the first body are, now that it has bent."""
    return placed_points(shape, world.poses()[0], points)


def carried(world: World, shape: Shape) -> float:
    """The load at the middle of an upright card: what it presses on the table, less its lower half."""
    contacts = world.contacts()
    return float(contacts.force[contacts.second == TABLE, 2].sum() - shape.mass * G / 2)
