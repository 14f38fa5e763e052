"""What bending does to a castle at rest, and a cheap estimate of whether it matters to a rigid one."""

import math
from dataclasses import dataclass

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.bends import bent_points
from castle_sim.castle.model import Castle
from castle_sim.castle.structure import NONE
from castle_sim.castle.walls import steeper_axis
from castle_sim.physics.world import Contacts
from castle_sim.simulation.stage import Stage
from castle_sim.units import G

_ACROSS_A_FLOOR = np.stack(np.meshgrid(*[np.linspace(-1, 1, 13)] * 2, 0.0), axis=-1).reshape(-1, 3)

# Past any of these, the note is given. They are rules of thumb, and err towards giving it.
MUCH_SWAY = 0.5  # The sum, over floors, of the weight carried times its height, over the floor's stiffness.
MUCH_LOAD = 0.25  # Of a wall's Euler load.
MUCH_DROOP = 1.0  # A card's weight for each area, times its length cubed, over its stiffness.


@dataclass(frozen=True)
class Flexing:
    """How a castle of cards that bend stands at rest. Both are by card."""

    sags: dict[int, float]  # How far each floor is out of level, from its lowest point to its highest.
    buckling_margins: dict[int, float]  # How many times its load each wall could take. It may be infinite.


def flexing(castle: Castle, contacts: Contacts) -> Flexing:
    """Of a castle whose poses have bends, from the forces between its cards."""
    built, upright = castle.structure.castle_of != NONE, castle.structure.upright
    return Flexing(
        {card: _sag(castle, card) for card in np.flatnonzero(built & ~upright).tolist()},
        {card: _buckling_margin(castle, card, contacts) for card in np.flatnonzero(built & upright).tolist()},
    )


def bending_advice(stage: Stage) -> str | None:
    """For rigid cards: a note if bending would probably change the answer much."""
    castle = stage.castle
    if stage.world.bends:
        return None
    reasons = (_why_it_bends(castle, number) for number in range(castle.structure.castles))
    reason = next(filter(None, reasons), None)
    how = "--bending" if stage.engine == "native" else "--bending on the engine native"
    return (
        reason and f"These cards are rigid. Real ones may behave very differently, since {reason}: try {how}."
    )


def _sag(castle: Castle, card: int) -> float:
    shape, pose = castle.shapes[card], castle.poses[card]
    points = _ACROSS_A_FLOOR * shape.half_extents[0]
    return float(
        np.ptp(pose.apply(points if pose.bend is None else bent_points(shape, pose.bend, points))[:, 2])
    )


def _buckling_margin(castle: Castle, card: int, contacts: Contacts) -> float:
    from castle_sim.physics.flexible.buckling import buckling_factor
    from castle_sim.physics.flexible.plates import plate_of

    pose, own = castle.poses[card], contacts.where((contacts.first == card) | (contacts.second == card))
    forces = np.where(own.first == card, 1, -1)[:, None] * own.force @ pose.rotation
    plate = plate_of(castle.shapes[card], castle.stock.spec(castle.cards[card].kind).material.stiffness)
    return buckling_factor(plate, pose.inverse().apply(own.point)[:, :2], forces[:, :2], steeper_axis(pose))


def _why_it_bends(castle: Castle, number: int) -> str | None:
    """Each level's load is taken to be shared evenly by its floors, and by its walls."""
    structure = castle.structure
    cards = np.flatnonzero(structure.castle_of == number)
    specs = [castle.stock.spec(castle.cards[card].kind) for card in cards]
    stiffness: Floats = np.sqrt([math.prod(spec.material.stiffness) for spec in specs])
    short, long = np.sort([spec.size for spec in specs]).T
    weights, heights = (
        np.array([castle.shapes[card].mass * G for card in cards]),
        castle.poses.position[cards, 2],
    )
    is_wall, level = structure.upright[cards], structure.level[cards]
    is_raised = ~is_wall & np.array(
        [any(structure.upright[list(structure.supports[card] - {NONE})]) for card in cards]
    )
    if ((weights / short * long**2 / stiffness)[is_wall | is_raised] > MUCH_DROOP).any():
        return "they are limp enough to droop under their own weight"
    sway = 0.0
    for storey in np.unique(level):
        walls, floors, above = is_wall & (level == storey), is_raised & (level == storey), level >= storey
        euler_load = math.pi**2 * (stiffness * short / long**2)[walls].sum()
        if walls.any() and weights[level > storey].sum() > MUCH_LOAD * euler_load:
            return f"the walls of level {storey} carry a good part of their buckling load"
        if floors.any():
            sway += weights[above] @ (heights[above] - heights[floors].mean()) / stiffness[floors].sum()
    return "the floors would twist under the storeys above" if sway > MUCH_SWAY else None
