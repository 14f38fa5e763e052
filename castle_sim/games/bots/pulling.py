"""Bots that pull. They look at the heap from above, and know nothing of forces or of hidden cards."""

import math
from dataclasses import dataclass

import numpy as np

from castle_sim.arrays import Floats, Ints
from castle_sim.cards.stock import Kind
from castle_sim.games.moves import Pull
from castle_sim.games.state import State
from castle_sim.units import MM

SAMPLES = 7  # Along each side of a card, to judge how much of it shows.
DIRECTIONS = np.arange(16) * math.tau / 16
CLOSE = 75 * MM  # A card whose path passes this near a Karigoya's middle is likely to disturb it.
WHIM = 0.3  # Points of chance in a choice, so that a card which has stuck is not tried for ever.
SPEEDS = {"careful": 0.1, "hasty": 0.3}  # m/s
CAUTION = {"careful": 1.0, "hasty": 0.1}  # How much the penalty weighs against a card's value.


@dataclass(frozen=True)
class Sight:
    """What shows of the heap: each Heki that is not wholly hidden, and where the Karigoya are."""

    cards: Ints
    values: Ints
    showing: Floats  # The share of its face.
    places: Floats  # (cards, 2)
    karigoya: Floats  # (standing, 2)


def look(state: State) -> Sight:
    castle, heap = state.castle, state.heap
    floors = [card.id for card in state.karigoya]
    flat = np.array([*(card.id for card in heap), *floors])
    poses = castle.poses[flat]
    steps = (np.arange(SAMPLES) + 0.5) / SAMPLES - 0.5
    grid = np.array([(x, y, 0.0) for x in steps for y in steps]) * (*castle.stock.size(Kind.HEKI), 0.0)
    halves = np.array([castle.shapes[card].half_sizes[0] for card in flat])
    normals_rise = np.where(np.abs(poses.rotation[:, 2, 2]) > 1e-6, poses.rotation[:, 2, 2], 1e-6)
    showing = np.zeros(len(heap))
    for index in range(len(heap)):
        # From each sample on this card, how far straight up each other card's plane is, and where it is met.
        local = poses.inverse()[:, None].apply(poses[index].apply(grid))
        rise = -local[..., 2] / normals_rise[:, None]
        met = local[..., :2] + rise[..., None] * poses.rotation[:, None, 2, :2]
        covers = (rise > castle.stock.thickness / 2) & (np.abs(met) <= halves[:, None]).all(axis=2)
        showing[index] = 1 - covers.any(axis=0).mean()
    seen = np.flatnonzero(showing > 0)
    values = np.array([heap[index].value for index in seen], np.int64)
    return Sight(
        flat[seen], values, showing[seen], poses.position[seen, :2], castle.poses.position[floors, :2]
    )


def pulling_move(state: State, rng: np.random.Generator) -> Pull:
    """The card and direction with the best balance of value and risk."""
    sight, pace = look(state), state.players[state.seat].pace
    if not len(sight.cards):  # All that is left lies under the Karigoya.
        return Pull(state.heap[int(rng.integers(len(state.heap)))].id, speed=SPEEDS[pace])
    worth = sight.values[:, None] - CAUTION[pace] * 2 * state.variant.penalty * _risks(sight)
    worth = worth + WHIM * (rng.standard_normal((len(worth), 1)) + 0.1 * rng.standard_normal(worth.shape))
    card, direction = np.unravel_index(worth.argmax(), worth.shape)
    return Pull(int(sight.cards[card]), float(DIRECTIONS[direction]), SPEEDS[pace])


def _risks(sight: Sight) -> Floats:
    """(cards, directions): about how many Karigoya a pull would topple. A buried card drags others."""
    ahead = np.column_stack([np.cos(DIRECTIONS), np.sin(DIRECTIONS)])
    towards = sight.karigoya - sight.places[:, None]
    along = np.maximum(towards @ ahead.T, 0.0)
    passing = np.linalg.norm(towards[:, :, None] - along[..., None] * ahead, axis=3)
    in_the_way = 1 + np.minimum(along / CLOSE, 1.0)
    return (in_the_way * np.exp(-((passing / CLOSE) ** 2))).sum(axis=1) * (1.5 - sight.showing[:, None])
