"""Thinking in Kitzune: sweep each Heki along each way out, and simulate the pulls that pass near danger."""

import numpy as np

from castle_sim.arrays import Bools, Floats
from castle_sim.cards.stock import Kind
from castle_sim.castle.model import Castle
from castle_sim.games.candidates import DIRECTIONS
from castle_sim.games.moves import Pull
from castle_sim.games.sight import look
from castle_sim.games.sites.site import builder_in_a_world, stage_of
from castle_sim.games.state import State
from castle_sim.physics.world import DivergedError
from castle_sim.simulation.pull import pull_card
from castle_sim.units import MM

CELLS = 100  # Along the longer side of the map of the heap.
TRAVEL = np.arange(0, 260, 20) * MM  # The places along its way out at which a card is looked at.
# The danger of disturbing a Karigoya's floor, a Heki under it, a Heki on or under that, and so on.
DANGERS = (1.0, 0.6, 0.2, 0.05)
CROSSING = 0.04  # And of sliding across any other.
SAFE = 0.15  # A pull with less risk is made unsimulated.
MOST_SIMULATED = 4
FEW = 20  # With no more Heki than this, a simulation is cheap, and three times as many are made.
NEARBY = 130 * MM  # Cards farther than this from the pulled one, and from the Karigoya near it, are left out.
SPEED = 0.1  # m/s
SETTLE = 0.3  # s at most, for the cards that rested on those left out.
HARMLESS, FELLING = 0.02 * MM, 0.3 * MM  # Jolts. The second is taken to fell one Karigoya in two.
WHIM = 0.05  # Points of chance in a choice, so that a card which has stuck is not tried for ever.


def safest_pull(state: State, rng: np.random.Generator) -> Pull:
    """The pull that is worth most, once a topple is allowed for."""
    heap, sight = np.array([card.id for card in state.heap]), look(state)
    showing = np.zeros(len(heap))
    showing[np.isin(heap, sight.cards)] = sight.showing
    values = np.array([card.value for card in state.heap])
    risks = _risks(state, showing)
    worth = values[:, None] - (state.variant.penalty + 1) * risks + WHIM * rng.standard_normal((len(heap), 1))
    # Each card's best way out, and then its best at a wide angle to that.
    first = worth.argmax(axis=1)
    is_wide = np.cos(DIRECTIONS - DIRECTIONS[first, None]) < 0.8
    second = np.where(is_wide, worth, -np.inf).argmax(axis=1)
    choices = [(index, ways[index]) for ways in (first, second) for index in range(len(heap))]
    choices.sort(key=lambda choice: -worth[choice])
    tried: dict[Pull, float] = {}
    safe = [choice for choice in choices if risks[choice] < SAFE]
    for index, way in (*choices[: MOST_SIMULATED * (1 if len(heap) > FEW else 3)], *safe[:1]):
        pull = Pull(int(heap[index]), float(DIRECTIONS[way]), SPEED)
        jolt = 0.0 if risks[index, way] < SAFE else _jolt(state, pull)
        tried[pull] = values[index] - 2 * state.variant.penalty * jolt / (jolt + FELLING)
        if jolt < HARMLESS:
            break
    return max(tried, key=tried.__getitem__)


def _risks(state: State, showing: Floats) -> Floats:
    """(cards, directions): how much of what bears a Karigoya each pull would disturb, from 0 to about 1."""
    castle, heap = state.castle, [card.id for card in state.heap]
    flat = [*heap, *(card.id for card in state.karigoya)]
    margin = 2 * castle.stock.size(Kind.HEKI)[0]
    low = castle.poses.position[flat, :2].min(axis=0) - margin
    cell = (castle.poses.position[flat, :2].max(axis=0) + margin - low).max() / CELLS
    points = low + cell * np.indices((CELLS, CELLS)).reshape(2, -1).T
    covers = np.array([_covers(castle, card, points) for card in flat])
    overlaps = covers.astype(np.float32) @ covers.T.astype(np.float32) > 0
    danger, reached = np.full(len(flat), CROSSING), np.arange(len(flat)) >= len(heap)
    for weight in DANGERS:
        danger[reached] = np.maximum(danger[reached], weight)
        reached = np.asarray(overlaps[reached].any(axis=0))
    chart = (covers * danger[:, None]).max(axis=0).reshape(CELLS, CELLS)

    outline = np.array([(x, y, 0.0) for x in (-1, -0.5, 0, 0.5, 1) for y in (-1, 0, 1)])
    starts = castle.poses[heap][:, None].apply(outline * (*castle.stock.size(Kind.HEKI), 0.0) / 2)[..., :2]
    steps = np.column_stack([np.cos(DIRECTIONS), np.sin(DIRECTIONS)])[:, None] * TRAVEL[:, None]
    swept = np.rint((starts[:, None, None] + steps[None, :, :, None] - low) / cell).astype(int)
    x, y = np.moveaxis(np.clip(swept, 0, CELLS - 1), -1, 0)
    met = chart[x, y].max(axis=3)
    # A card that is partly covered drags its neighbours along.
    return np.asarray((0.6 * met.max(axis=2) + 0.8 * met.mean(axis=2)) * (1.3 - 0.5 * showing[:, None]))


def _covers(castle: Castle, card: int, points: Floats) -> Bools:
    pose = castle.poses[card]
    local = (points - pose.position[:2]) @ pose.rotation[:2, :2]
    return np.asarray((np.abs(local) <= np.array(castle.stock.size(castle.cards[card].kind)) / 2).all(axis=1))


def _jolt(state: State, pull: Pull) -> float:
    """The farthest that a corner of a Karigoya's floor would rise or drop in one frame of the pull.

    It is simulated in a world of the bot's own, with only the cards nearby. The tents are left off: whether
    one falls turns on details that nobody can see, and how hard its floor is jolted does not.
    """
    castle, places = state.castle, state.castle.poses.position[:, :2]
    ahead = np.array([np.cos(pull.direction or 0.0), np.sin(pull.direction or 0.0)])
    way = places[pull.card] + np.outer((0.0, NEARBY), ahead)

    def is_near(card: int, others: Floats, reach: float) -> bool:
        return bool((np.linalg.norm(others - places[card], axis=1) < reach).any())

    floors = [card for card in state.karigoya if is_near(card.id, way, 1.5 * NEARBY)]
    centres = np.vstack([way, places[[card.id for card in floors]]])
    kept = [card for card in state.heap if is_near(card.id, centres, NEARBY)]
    ids = [card.id for card in (*kept, *floors)]
    builder = builder_in_a_world(castle.stock, "native", state.variant.bending)
    builder.adopt([*kept, *floors], castle.poses[ids])
    try:
        builder.settle(SETTLE)
    except DivergedError:
        return 1.0
    stage = stage_of(builder, builder.castle(), "native")
    result = pull_card(stage, ids.index(pull.card), pull.direction, pull.speed, record=True)
    if not result.freed or result.replay is None:
        return 1.0
    corners = np.array([(x, y, 0.0) for x in (-0.5, 0.5) for y in (-0.5, 0.5)])
    corners *= (*castle.stock.size(Kind.SMALL_YANEGAE), 0.0)
    poses = result.replay.poses
    heights = poses.position[:, len(kept) :, 2:] + poses.rotation[:, len(kept) :, 2] @ corners.T
    return float(np.abs(np.diff(heights, axis=0)).max(initial=0.0))
