"""A game as a player sees it. Everything is in the open, except the Heki that are buried in a heap."""

from dataclasses import dataclass, replace

import numpy as np

from castle_sim.arrays import Floats, Ints
from castle_sim.cards.poses import Poses
from castle_sim.cards.stock import Kind
from castle_sim.games.placing import castle_of
from castle_sim.games.state import GameState

SAMPLES = 7  # Along each side of a card, to judge how much of it shows.
ASIDE = 3.0  # m from the heap: where the cards that are not seen are put.


@dataclass(frozen=True)
class Sight:
    """What shows of the heap: each Heki that is not wholly hidden, and where the Karigoya are."""

    cards: Ints
    values: Ints
    showing: Floats  # The share of its face.
    places: Floats  # (cards, 2)
    karigoya: Floats  # (standing, 2)


def look(state: GameState) -> Sight:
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


def as_seen(state: GameState) -> GameState:
    """The state with the buried Heki taken out of play, so that neither their values nor their places show.

    If all that are left lie under the Karigoya, their edges show, and only their values are hidden.
    """
    if state.variant.mechanism != "pulling" or not state.heap:
        return state
    castle, showing = state.castle, set(look(state).cards.tolist())
    buried = {card.id for card in state.heap} - showing
    absent = state.absent | buried if showing else state.absent
    cards = [replace(card, value=1) if card.id in buried else card for card in castle.cards]
    poses = [
        Poses.at((ASIDE, card.id * 0.2, castle.stock.thickness / 2))
        if card.id in absent
        else castle.poses[card.id]
        for card in cards
    ]
    return replace(state, castles=(castle_of(castle.stock, cards, Poses.stack(poses)),), absent=absent)
