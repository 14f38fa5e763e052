"""Scattering a loose heap of Heki."""

import math

import numpy as np

from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.plan import Heap

VALUES = (1, 2, 3)  # The fours are kept for the Karigoya.


def scatter(heap: Heap, stock: Stock, rng: np.random.Generator) -> list[tuple[Poses, int]]:
    """A level pose on the table, and a shuffled value, for each card."""
    room = np.maximum(np.array(heap.size) - stock.size(Kind.HEKI)[1], 0.0) / 2
    places = heap.at + rng.uniform(-room, room, (heap.count, 2))
    turns = rng.uniform(-math.pi, math.pi, heap.count)
    values = rng.permutation(np.resize(VALUES, heap.count))
    return [
        (Poses.at((*place, 0.0), turned(turn)), int(value))
        for place, turn, value in zip(places, turns, values, strict=True)
    ]
