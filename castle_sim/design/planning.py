"""A genome written out as the parts of an ordinary plan."""

import math
from collections.abc import Iterator

import numpy as np

from castle_sim.building.builder import drawn
from castle_sim.building.placements import tidy_point, tidy_turn
from castle_sim.cards.boxes import Boxes, first_touch
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.shapes import card_shape
from castle_sim.cards.stock import Stock
from castle_sim.castle.plan import QUARTER_TURN, Column, Floor, Plan, Single, Tent
from castle_sim.design.genome import Buttress, Genome, Storey, first_panel
from castle_sim.design.outline import DesignSpace
from castle_sim.units import DEG, MM

FAR = 10.0  # m, from which a buttress is slid in.
GAP = 0.05 * MM  # Between a buttress and what it leans on, so that rounding puts neither inside the other.


def plan_of(genome: Genome, space: DesignSpace) -> Plan:
    """Buttresses go up last. Each is slid in until it touches, and one that misses is left out."""
    plan: Plan = tuple(piece for storey in genome.storeys for piece in _pieces(storey, space))
    for buttress in genome.buttresses:
        for number in range(buttress.copies):
            one = buttress._replace(heading=buttress.heading + math.tau * number / buttress.copies)
            plan += _leaning(one, drawn(plan, space.stock).boxes(), space.stock)
    return plan


def _pieces(storey: Storey, space: DesignSpace) -> Iterator[Floor | Tent | Column]:
    floors = storey.floor_slots
    for kind, at, turn in floors:
        for card in (*storey.ballast, kind):
            yield Floor(card, _point(at), tidy_turn(turn))
    for slot in storey.tent_slots:
        (kind, at, turn), _ = space.seated(slot, floors)
        if storey.lean:
            lean = round(storey.lean / DEG, 2) * DEG
            yield Tent(kind, _point(at), tidy_turn(turn % math.pi) % math.pi, lean)
        else:
            yield Column(kind, _point(at), tidy_turn(turn + first_panel(kind, space.stock)))


def _point(at: complex) -> tuple[float, float]:
    return tidy_point(np.array([at.real, at.imag]))


def _leaning(buttress: Buttress, castle: Boxes, stock: Stock) -> Plan:
    shape, pitch = card_shape(buttress.kind, stock), QUARTER_TURN - buttress.lean
    facing = turned(buttress.heading)
    height = (stock.size(buttress.kind)[0] * math.sin(pitch) + shape.thickness * math.cos(pitch)) / 2
    start = Poses.at(facing @ (0.0, buttress.aside, height), facing @ turned(pitch, axis=1))[None]
    # In this frame "down" is towards the castle, and the frame's own ground is far beyond it.
    frame = Poses.at(-FAR * facing[:, 0], facing @ turned(QUARTER_TURN, axis=1))
    distance, touched = first_touch(Boxes.of([shape], start).seen_from(frame), castle.seen_from(frame))
    if touched is None:
        return ()
    x, y, z = (np.round((start.position[0] + (distance + GAP) * facing[:, 0]) / MM, 2) * MM).tolist()
    return (Single(buttress.kind, (x, y, z), (0.0, pitch, tidy_turn(buttress.heading)), hand_errors=True),)
