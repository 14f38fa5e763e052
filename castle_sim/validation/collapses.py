"""What must never happen, however violent the fall: cards through each other, or energy from nowhere."""

import math
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from castle_sim.building.settling import movement, rest, settle
from castle_sim.cards.crossing import crossings
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.shapes import Shape, card_shape
from castle_sim.cards.stock import Kind, Stock
from castle_sim.physics.engines import make_world
from castle_sim.physics.world import World
from castle_sim.scenario import load
from castle_sim.simulation.stage import set_up
from castle_sim.units import MM, G
from castle_sim.validation.case import Case, KnownMiss
from castle_sim.validation.rigs import DOWN, keep_on


class Aftermath(NamedTuple):
    """Of a tower that was pushed over."""

    crossed: int
    energy_gain: float  # The largest rise over any earlier moment, in percent of the energy at the start.
    last_movement_mm: float  # In the last 0.1 s.


def cases() -> Iterator[Case]:
    def still_moving(engine: str) -> float:
        return topple(engine, storeys=9, bending=False).last_movement_mm

    yield from of_toppling("Toppled nine storeys:", storeys=9, bending=False)
    trembling = (KnownMiss("bullet", "a pile of thin boxes never quite stops trembling on it.", (0, 2)),)
    yield Case("Toppled nine storeys: still moving", 0, 0.1, "mm", still_moving, trembling)
    yield Case("Edge-on drop at 6 m/s: cards crossed", 0, 0, "", _edge_on_drop)


def of_toppling(name: str, storeys: int, bending: bool) -> Iterator[Case]:
    case, toppled = partial(Case, needs_bending=bending), partial(topple, storeys=storeys, bending=bending)
    yield case(f"{name} cards crossed", 0, 0, "", lambda engine: toppled(engine).crossed)
    yield case(f"{name} energy gained", 0, 0.1, "%", lambda engine: toppled(engine).energy_gain)


def energy(shapes: Sequence[Shape], world: World) -> float:
    """Kinetic, gravitational and elastic, in joules."""
    poses, twists = world.poses(), world.velocities()
    masses = np.array([shape.mass for shape in shapes])
    heights = poses.apply([shape.centre_of_mass for shape in shapes])[:, 2]
    spins = np.einsum("nji,nj->ni", poses.rotation, twists[:, 3:])
    turning = np.einsum("ni,nij,nj->", spins, [shape.inertia for shape in shapes], spins)
    return float(
        masses @ (G * heights + (twists[:, :3] ** 2).sum(axis=1) / 2) + turning / 2 + world.internal_energy()
    )


@cache
def topple(engine: str, storeys: int, bending: bool) -> Aftermath:
    stage = set_up(load({"engine": engine, "castle": {"storeys": storeys}, "bending": bending}))
    world, shapes = stage.world, stage.castle.shapes
    keep_on(world, DOWN - 0.3 * G * turned(math.pi / 2)[:, 0], 0.4)
    energies = [energy(shapes, world)]
    for _ in range(300):
        rest(world, 0.01)
        energies.append(energy(shapes, world))
    gain = (energies - np.minimum.accumulate(energies)).max() / energies[0]
    settle(world, 3.0)
    last = rest(world, 0.1, frames=5)
    return Aftermath(len(crossings(shapes, last[-1])), float(100 * gain), movement(last) / MM)


def _edge_on_drop(engine: str) -> float:
    """A wall thrown down, corner first, on a floor that lies on another floor's tabs."""
    stock = Stock.of()
    floor, wall = card_shape(Kind.LARGE_YANEGAE, stock), card_shape(Kind.HEKI, stock)
    world, shapes = make_world(engine, stock.friction, stock.table_friction), [floor, floor, wall]
    world.add(floor, Poses.at((0, 0, stock.thickness / 2)))
    world.add(floor, Poses.at((0, 0, stock.simegu_height + 1.5 * stock.thickness)))
    rest(world, 0.05)
    above = Poses.at((15 * MM, 10 * MM, 0.1), turned(math.pi / 2, axis=0) @ turned(0.3))
    world.move(world.add(wall, above), above, np.array([0, 0, -6.0, 0, 0, 0]))
    frames = rest(world, 0.2, frames=100)
    return max(len(crossings(shapes, frames[index])) for index in range(len(frames)))
