"""Bots that pull. They look at the heap from above, and know nothing of forces or of hidden cards.

The thinking bot ranks the pulls on a map of the heap, and rehearses the best until one does no harm. Players
take much the same points in cards, so a game goes to whoever topples fewer Karigoya.
"""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Bools, Floats
from castle_sim.building.builder import drawn
from castle_sim.building.lowering import lowered
from castle_sim.building.settling import movement, settle, steady
from castle_sim.cards.boxes import Boxes
from castle_sim.cards.poses import Poses
from castle_sim.cards.stock import Kind
from castle_sim.castle.model import Castle
from castle_sim.castle.structure import NONE
from castle_sim.games.candidates import DIRECTIONS
from castle_sim.games.moves import Pull, Stand
from castle_sim.games.sight import Sight, look
from castle_sim.games.sites.heap import heap_stage, with_karigoya_numbered
from castle_sim.games.spots import karigoya_parts
from castle_sim.games.state import GameState
from castle_sim.physics.engines import DEFAULT_ENGINE
from castle_sim.physics.world import DivergedError
from castle_sim.simulation import pull
from castle_sim.simulation.loop import Run
from castle_sim.units import MM

CLOSE = 75 * MM  # A card whose path passes this near a Karigoya's middle is likely to disturb it.
JITTER = 0.3  # Points of chance in a choice, so that a card which has stuck is not tried for ever.
SPEEDS = {"careful": 0.1, "hasty": 0.3}  # m/s
CAUTION = {"careful": 1.0, "hasty": 0.1}  # How much the penalty weighs against a card's value.


# The thinking bot.
CELLS = 100  # Along the longer side of the map of the heap.
TRAVEL = np.arange(0, 260, 20) * MM  # The places along its way out at which a card is looked at.
# The danger of disturbing a Karigoya's floor, a Heki under it, a Heki on or under that, and so on.
DANGERS = (1.0, 0.6, 0.2, 0.05)
CROSSING = 0.04  # And of sliding across any other.
THINKING_SPEED = 0.8  # m/s. It topples about as often as a slow pull, and is over sooner.
EFFORT, MOST_TRIES = 450, 20  # Rehearsals for one move: times the Heki in the heap, and at most.
BOLD, WARY = 1.5, 8.0  # Points for a risk of 1, in choosing the first rehearsal and the last.
NEAR_ENOUGH = 0.3  # Points that are not worth another rehearsal.
THINKING_JITTER = 0.05

# Its rehearsals.
SETTLE = 0.3  # s at most, for the cards that rested on unseen ones.
AFTERMATH = 0.3  # s at most that the Karigoya are watched after a pull.
FRAMES = 3  # Between looks at the Karigoya.
FELLING = 3 * MM  # A Karigoya that moves this far is taken to fall one time in two.
LOST = 15 * MM  # And this far, always: the rest of a fall is the dearest part to simulate.


def pulling_move(state: GameState, rng: np.random.Generator) -> Pull:
    """The card and direction with the best balance of value and risk."""
    sight, pace = look(state), state.players[state.seat].pace
    if not len(sight.cards):  # All that is left lies under the Karigoya.
        return Pull(state.heap[int(rng.integers(len(state.heap)))].id, speed=SPEEDS[pace])
    worth = sight.values[:, None] - CAUTION[pace] * 2 * state.variant.penalty * risks_by_eye(sight)
    worth = worth + JITTER * (rng.standard_normal((len(worth), 1)) + 0.1 * rng.standard_normal(worth.shape))
    card, direction = np.unravel_index(worth.argmax(), worth.shape)
    return Pull(int(sight.cards[card]), float(DIRECTIONS[direction]), SPEEDS[pace])


def risks_by_eye(sight: Sight) -> Floats:
    """(cards, directions): about how many Karigoya a pull would topple. A buried card drags others."""
    ahead = np.column_stack([np.cos(DIRECTIONS), np.sin(DIRECTIONS)])
    towards = sight.karigoya - sight.places[:, None]
    along = np.maximum(towards @ ahead.T, 0.0)
    passing = np.linalg.norm(towards[:, :, None] - along[..., None] * ahead, axis=3)
    in_the_way = 1 + np.minimum(along / CLOSE, 1.0)
    return (in_the_way * np.exp(-((passing / CLOSE) ** 2))).sum(axis=1) * (1.5 - sight.showing[:, None])


def safest_pull(state: GameState, rng: np.random.Generator) -> Pull:
    """The pull that is worth most, once a topple is allowed for."""
    heap, sight = [card.id for card in state.heap], look(state)
    showing = np.zeros(len(heap))
    showing[np.isin(heap, sight.cards)] = sight.showing
    values = np.array([card.value for card in state.heap]) + THINKING_JITTER * rng.standard_normal(len(heap))
    risks = _mapped_risks(state, showing)
    with suppress(DivergedError):
        return _best_rehearsed(state, values, risks.copy())
    return _pull(state, *_most_promising(values, risks, WARY))


def _best_rehearsed(state: GameState, values: Floats, risks: Floats) -> Pull:
    """The effort is counted in rehearsals, not seconds, so that a position always gives the same move."""
    rehearsal, cost = Rehearsal(state), 2 * state.variant.penalty
    tries = min(max(EFFORT // len(values), 2), MOST_TRIES, risks.size)
    tried: dict[Pull, float] = {}
    for caution in np.geomspace(BOLD, WARY, tries):
        index, way = _most_promising(values, risks, caution)
        if tried and max(tried.values()) > values[index] - NEAR_ENOUGH:
            break
        move = _pull(state, index, way)
        is_freed, fall = rehearsal.forecast(move)
        # If every pull topples, the map's risk chooses among them.
        tried[move] = (1 - fall) * is_freed * values[index] - fall * (cost + risks[index, way])
        # Look elsewhere next: at other cards, or at ways out that are unlike this one.
        risks[index] += 0.1 + 0.5 * np.maximum(np.cos(DIRECTIONS - DIRECTIONS[way]), 0.0) ** 4
        risks[index, way] = np.inf
    return max(tried, key=tried.__getitem__)


def _most_promising(values: Floats, risks: Floats, caution: float) -> tuple[int, int]:
    """A card's place in the heap, and its way out."""
    return divmod(int((values[:, None] - caution * risks).argmax()), len(DIRECTIONS))


def _pull(state: GameState, index: int, way: int) -> Pull:
    return Pull(state.heap[index].id, float(DIRECTIONS[way]), THINKING_SPEED)


def _mapped_risks(state: GameState, showing: Floats) -> Floats:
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


class Forecast(NamedTuple):
    is_freed: bool
    fall: float  # The chance that a Karigoya falls.


class Rehearsal:
    """The cards that show, as rigid ones in a world of the bot's own, put back as they were for each pull.

    Raises `DivergedError` if they cannot settle.
    """

    def __init__(self, state: GameState) -> None:
        stage = heap_stage(_flattened(state), state.absent, DEFAULT_ENGINE, bending=False)
        structure, bodies = stage.castle.structure, stage.bodies
        self._karigoya = np.flatnonzero(structure.castle_of != NONE)
        floors = {bodies[card]: bodies[structure.base[card]] for card in self._karigoya.tolist()}
        steady(stage.world, {wall: floor for wall, floor in floors.items() if wall != floor}, SETTLE)
        settle(stage.world, SETTLE)
        self._stage = replace(stage, castle=replace(stage.castle, poses=stage.poses()))
        self._start = stage.world.save()

    def forecast(self, move: Pull) -> Forecast:
        """Rocking is chaotic, so the farther a Karigoya moves, the less its standing here proves."""
        stage, moved = self._stage, 0.0
        stage.world.restore(self._start)
        script = pull.PullScript(stage, move.card, move.direction, move.speed)
        run = Run(stage, script)
        while not run.is_done and (run.ended_at is None or run.time < run.ended_at + AFTERMATH):
            run.advance(FRAMES)
            moved = max(moved, movement(Poses.stack([stage.castle.poses, run.poses])[:, self._karigoya]))
            if moved > LOST or run.detector.collapsed or run.has_diverged:
                return Forecast(is_freed=False, fall=1.0)
        return Forecast(script.is_freed, moved / (moved + FELLING))


def _flattened(state: GameState) -> Castle:
    """Cards that drape over each other would cross if they were only made flat, so each is laid again.

    Nor would a tent's walls meet, so each tent is stood squarely on its floor.
    """
    if state.castle.poses.bend is None:
        return state.castle
    castle = with_karigoya_numbered(state.castle, state.absent)
    poses, base = Poses(castle.poses.position.copy(), castle.poses.rotation.copy()), castle.structure.base
    in_play = [card.id for card in castle.cards if card.id not in state.absent]
    lying = [card for card in in_play if base[card] in (NONE, card)]
    for count, card in enumerate(lying):
        below = Boxes.of([castle.shapes[one] for one in lying[:count]], poses[lying[:count]])
        poses.position[card] = lowered(castle.shapes[card], poses[[card]], below)[0].position[0]
    square = drawn(karigoya_parts(Stand((0.0, 0.0), 0.0), 1), castle.stock).poses()
    for floor in (card for card in lying if base[card] == card):
        walls = [card for card in in_play if base[card] == floor != card]
        tent = poses[floor] @ square[0].inverse() @ square[1:]
        poses.position[walls], poses.rotation[walls] = tent.position, tent.rotation
    return replace(castle, poses=poses)
