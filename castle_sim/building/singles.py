"""Cards that are placed one by one, with no seat: the hand's errors, cards left in mid-air, and heaps."""

import math
from dataclasses import replace
from itertools import count

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.building.tents import NARROWEST
from castle_sim.cards.boxes import Boxes, deepest_overlap, first_touch
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.shapes import Shape
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.plan import Heap
from castle_sim.castle.structure import is_upright
from castle_sim.units import MM

LEAST_MOVE = 0.02 * MM  # In making way. Each further try goes
FARTHER = 1.3  # this many times as far.
FEELING_RANGE = 5 * MM  # A leaning card is moved up to a card that is this near.

NEAR = 1 * MM  # A card let go this close to another, or to the table, is as good as on it.
HEAP_VALUES = (1, 2, 3)  # The fours are kept for the Karigoya.


def misplaced(shape: Shape, aim: Poses, slip: Poses, lean_error: float, others: Boxes) -> Poses:
    """A card (1,) that is shifted and turned by `slip`, and clear of the others.

    A flat card has no lean to get wrong. One on edge tips either way about its foot. One that leans is
    made steeper, as a tent is, with its top where it was aimed, and is moved up to what it leans on.
    """
    pose = Poses(aim.position + slip.position, slip.rotation @ aim.rotation)
    if not is_upright(pose)[0]:
        return cleared(shape, pose, others)
    normal = pose.rotation[0, :, 2] * math.copysign(1.0, pose.rotation[0, 2, 2])  # Of its upper face.
    lean, facing = math.asin(normal[2]), turned(math.atan2(normal[1], normal[0]))
    if lean < NARROWEST:
        return cleared(shape, _tipped(shape, pose, facing, lean_error, about_top=False), others)
    pose = _tipped(shape, pose, facing, min(abs(lean_error), lean - NARROWEST), about_top=True)
    return _moved_up(shape, cleared(shape, pose, others), -facing[:, 0], others)


def cleared(shape: Shape, pose: Poses, others: Boxes) -> Poses:
    """A card (1,) moved about as little as takes it out of the others: sideways or up."""
    across = turned(math.atan2(pose.rotation[0, 1, 2], pose.rotation[0, 0, 2]))
    ways = [
        *((across @ turned(eighth * math.pi / 4))[:, 0] for eighth in range(8)),
        np.array([0.0, 0.0, 1.0]),
    ]
    pose = pose.shifted((0.0, 0.0, max(-_lowest(shape, pose), 0.0)))
    if _is_clear(shape, pose, others):
        return pose
    tries = (pose.shifted(way * LEAST_MOVE * FARTHER**step) for step in count() for way in ways)
    return next(moved for moved in tries if _is_clear(shape, moved, others))


def _tipped(shape: Shape, pose: Poses, facing: Floats, angle: float, about_top: bool) -> Poses:
    """A wall tipped towards the x axis of `facing`, with its foot as high as it was."""
    rotation = facing @ turned(angle, axis=1) @ facing.T
    corners = Boxes.of([shape], pose).corners[0]
    pivot = corners[corners[:, 2].argmax() if about_top else corners[:, 2].argmin()]
    tipped = Poses(pivot + (pose.position - pivot) @ rotation.T, rotation @ pose.rotation)
    return tipped.shifted((0.0, 0.0, _lowest(shape, pose) - _lowest(shape, tipped)))


def _moved_up(shape: Shape, pose: Poses, way: Floats, others: Boxes) -> Poses:
    """A card moved along `way` until it all but touches another. It stays if none is within range."""
    distances = np.arange(0.0, FEELING_RANGE, shape.thickness)  # Longer strides could pass through a card.
    blocked = next((far for far in distances if not _is_clear(shape, pose.shifted(way * far), others)), 0.0)
    back = np.arange(blocked, 0.0, -LEAST_MOVE)
    tries = (pose.shifted(way * far) for far in back)
    return next((moved for moved in tries if _is_clear(shape, moved, others)), pose)


def _is_clear(shape: Shape, pose: Poses, others: Boxes) -> bool:
    return deepest_overlap(Boxes.of([shape], pose), others)[1] is None


def _lowest(shape: Shape, pose: Poses) -> float:
    return float(Boxes.of([shape], pose).bounds[0][:, 2].min())


def airborne(boxes: Boxes, first: int) -> list[tuple[int, float]]:
    """The cards from `first` on that no chain of neighbours joins to the table or to an earlier card.

    Each comes with the height from which it would drop.
    """
    held = boxes.owners < first
    lowest_first = boxes.owners[~held][np.argsort(boxes.bounds[0][~held, 2], kind="stable")]
    pending = list(dict.fromkeys(lowest_first.tolist()))
    while True:
        waiting = []
        for card in pending:
            own = boxes.owners == card
            if _is_near(boxes[own], boxes[held]):
                held |= own
            else:
                waiting.append(card)
        if len(waiting) == len(pending):
            return [(card, _drop(boxes[boxes.owners == card], boxes[held])) for card in sorted(waiting)]
        pending = waiting


def _is_near(card: Boxes, others: Boxes) -> bool:
    grown = replace(card, halves=card.halves + NEAR)
    return bool(card.bounds[0][:, 2].min() < NEAR) or deepest_overlap(grown, others)[1] is not None


def _drop(card: Boxes, others: Boxes) -> float:
    """Onto the nearest of the cards that are not above it."""
    lifts = first_touch(card, others[others.bounds[0][:, 2] < card.bounds[0][:, 2].min()])[0]
    return -lifts if lifts < 0 else float(card.bounds[0][:, 2].min())


def scatter(heap: Heap, stock: Stock, rng: np.random.Generator) -> list[tuple[Poses, int]]:
    """A level pose on the table, and a shuffled value, for each card of a heap."""
    room = np.maximum(np.array(heap.size) - stock.size(Kind.HEKI)[1], 0.0) / 2
    places = heap.at + rng.uniform(-room, room, (heap.count, 2))
    turns = rng.uniform(-math.pi, math.pi, heap.count)
    values = rng.permutation(np.resize(HEAP_VALUES, heap.count))
    return [
        (Poses.at((*place, 0.0), turned(turn)), int(value))
        for place, turn, value in zip(places, turns, values, strict=True)
    ]
