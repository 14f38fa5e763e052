"""What a player sees, and the moves on offer, as arrays of fixed sizes. Lengths are in metres."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias, get_args

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from castle_sim.cards.stock import Kind
from castle_sim.castle.plan import Tent
from castle_sim.games import referee
from castle_sim.games.candidates import Candidate, most_candidates
from castle_sim.games.moves import Bring, Move, Place
from castle_sim.games.sight import as_seen
from castle_sim.games.state import GameState
from castle_sim.games.variants import VALUE_NAMES, Variant

Observation: TypeAlias = dict[str, Any]

BOUND = 1e4  # Of every feature.
KINDS = tuple(kind.value for kind in Kind)
_DEEDS = tuple(kind.__name__.lower() for kind in get_args(Move) if kind not in (Place, Bring))

# The names of the columns.
CARD_FEATURES = (
    *KINDS,
    *("is_own", "value", "level", "x", "y", "z"),
    *(f"{axis}_{part}" for axis in ("along", "normal") for part in "xyz"),
)
MOVE_FEATURES = (
    *("tent", "floor", *_DEEDS, *KINDS),
    *("x", "y", "z", "cos", "sin", "level", "tents", "value", "showing"),
)
STATUS_FEATURES = (
    *(f"kit_{kind}" for kind in KINDS),
    *(f"{where}_{name}" for where in ("hand", "pile") for name in VALUE_NAMES.values()),
    *("score", "rival_score", "levels", "collapses", "clock_s", "rival_clock_s", "round"),
)


def observation_space(variant: Variant) -> spaces.Dict:
    def box(*shape: int) -> spaces.Box:
        return spaces.Box(-BOUND, BOUND, shape, np.float32)

    moves = most_candidates(variant)
    seen = {
        "cards": box(sum(variant.supply.values()), len(CARD_FEATURES)),
        "moves": box(moves, len(MOVE_FEATURES)),
        "status": box(len(STATUS_FEATURES)),
    }
    return spaces.Dict({"observation": spaces.Dict(dict(seen)), "action_mask": spaces.MultiBinary(moves)})


def observe(state: GameState, seat: int, offered: Sequence[Candidate]) -> Observation:
    """Rows beyond the last card, and the last move, are zero."""
    moves, cards = most_candidates(state.variant), sum(state.variant.supply.values())
    seen = {
        "cards": _padded(_cards(as_seen(state), seat), cards, len(CARD_FEATURES)),
        "moves": _padded(map(_move, offered), moves, len(MOVE_FEATURES)),
        "status": _padded([_status(state, seat)], 1, len(STATUS_FEATURES))[0],
    }
    return {"observation": seen, "action_mask": (np.arange(moves) < len(offered)).astype(np.int8)}


def _padded(rows: Iterable[Sequence[float]], count: int, columns: int) -> NDArray[np.float32]:
    table = np.zeros((count, columns), np.float32)
    for index, row in enumerate(rows):
        table[index] = row
    return table.clip(-BOUND, BOUND)


def _cards(state: GameState, seat: int) -> Iterable[Sequence[float]]:
    """The seat's own castle comes first."""
    for offset in range(len(state.castles)):
        castle = state.castles[(seat + offset) % len(state.castles)]
        for card in castle.cards:
            if card.id not in state.absent:
                pose, level = castle.poses[card.id], float(castle.structure.level[card.id])
                kinds = (card.kind.value == kind for kind in KINDS)
                axes = (*pose.rotation[:, 0], *pose.rotation[:, 2])
                yield (*kinds, offset == 0, card.value, level, *pose.position, *axes)


def _move(candidate: Candidate) -> Sequence[float]:
    move, place, turn, *counts = candidate
    names = {type(move).__name__.lower()}
    if isinstance(move, Place):
        names = {"tent" if isinstance(move.part, Tent) else "floor", move.part.kind.value}
    marks = (name in names for name in ("tent", "floor", *_DEEDS, *KINDS))
    return (*marks, *place, math.cos(turn), math.sin(turn), *counts)


def _status(state: GameState, seat: int) -> Sequence[float]:
    number, scores = state.side_of(seat), referee.scores(state)
    side, rivals = state.sides[number], [other for other in range(len(state.sides)) if other != number]
    return (
        *(side.kit[kind] for kind in Kind),
        *(side.hand.count(value) for value in VALUE_NAMES),
        *(state.piles[value] for value in VALUE_NAMES),
        scores[number],
        max((scores[other] for other in rivals), default=0),
        state.castles[seat % len(state.castles)].levels,
        side.collapses,
        state.clocks[seat],
        min((state.clocks[other] for other in rivals), default=0),
        state.round,
    )
