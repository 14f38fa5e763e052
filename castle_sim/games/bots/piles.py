"""Thinking in Idzzi and Saiten: each way of going on is played out with no physics, to the last four."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from castle_sim.cards.stock import Kind
from castle_sim.castle.plan import Floor
from castle_sim.games import referee
from castle_sim.games.bots.blueprints import for_points, wide_floors
from castle_sim.games.bots.building import first_that_stands, is_sound, levels_of, rest_of
from castle_sim.games.candidates import placings
from castle_sim.games.goals import value_for_level
from castle_sim.games.moves import Move, Pass, Place
from castle_sim.games.referee.piles import FOUR
from castle_sim.games.scoring import TOP_LEVELS, ScoredCard, score_cards, scored_cards
from castle_sim.games.state import GameState

RISK = 0.001  # The chance that is allowed for a collapse, for each tent and each level that it is up.
WAIT = 0  # In place of a tent's level: a turn that is passed.


class Continuation(NamedTuple):
    """A move, and the level of the tent of Heki for each turn that it begins."""

    move: Move
    turns: tuple[int, ...]


def piles_move(state: GameState, rng: np.random.Generator) -> Move:
    rollout = _Rollout(state)
    if planned := [move for move in rollout.best_first(_by_blueprint(state))[:2] if is_sound(state, move)]:
        return planned[0]
    return first_that_stands(state, rollout.best_first(_by_candidate(state)), rng) or Pass()


def _by_blueprint(state: GameState) -> Iterator[Continuation]:
    """The rest of each blueprint that the castle is the beginning of."""
    stock = state.castle.stock
    for blueprint in for_points(state.dealt(), stock):
        if rest := rest_of(blueprint, state.castle):
            levels = zip(rest, levels_of(blueprint, stock)[-len(rest) :], strict=True)
            tents = [level for part, level in levels if part.kind is Kind.HEKI]
            yield from _timed(state, Place(rest[0]), tents)


def _by_candidate(state: GameState) -> Iterator[Continuation]:
    """Each part that fits, followed by a tower on it."""
    floors = len(wide_floors(state.side.kit))
    for one in placings(state):
        assert isinstance(one.move, Place)
        part = one.move.part
        if not isinstance(part, Floor):
            if part.kind is Kind.HEKI:
                yield from _timed(state, one.move, _tower(one.level, max(2 - one.tents, 1), floors))
        elif one.tents >= 2:
            is_small = part.kind is Kind.SMALL_YANEGAE
            yield from _timed(state, one.move, [one.level] if is_small else _tower(one.level, 2, floors - 1))
    yield Continuation(Pass(), ())


def _tower(level: int, tents: int, floors: int) -> list[int]:
    """The levels of some tents, and of two more on each floor above them."""
    return [level] * tents + [level + 1 + tent // 2 for tent in range(2 * floors)]


def _timed(state: GameState, move: Move, levels: Sequence[int]) -> Iterator[Continuation]:
    """The tents up to each height. Where the high values come last, also with a wait for them."""
    players, left = len(state.players), sum(state.piles.values()) / 2
    for top in sorted(set(levels)):
        turns = [level for level in levels if level <= top]
        yield Continuation(move, tuple(turns))
        if state.variant.draw != "lowest_first" or players < 2:
            continue
        low = sum(level <= top - TOP_LEVELS for level in turns)
        drawing = len(turns) - len(state.side.hand) // 2
        spare = round((left - drawing) / (players - 1)) - len(turns)
        for waits in range(max(spare - 1, 1), spare + 3):
            yield Continuation(move if low else Pass(), (*turns[:low], *[WAIT] * waits, *turns[low:]))


class _Rollout:
    """The game with no physics. Each rival is taken to go on with a tower, two tents to a level."""

    def __init__(self, state: GameState) -> None:
        self._state, self._own = state, state.side_of(state.seat)
        self._cards = [scored_cards(castle) for castle in state.castles]
        self._rivals = [self._tower_of(side) for side in range(len(state.sides))]

    def best_first(self, lines: Iterator[Continuation]) -> list[Move]:
        state, scores = self._state, referee.scores(self._state)
        is_ahead = all(score < scores[self._own] for side, score in enumerate(scores) if side != self._own)
        may_pass = is_ahead or state.passes + 1 < len(state.players)  # The last pass ends the game.
        allowed = (line for line in lines if may_pass or line.move != Pass())
        ranked = sorted(allowed, key=self._worth, reverse=True)
        return list(dict.fromkeys(line.move for line in ranked))

    def _tower_of(self, side: int) -> list[int]:
        walls = [card.level for card in self._cards[side] if card.posture != "flat"]
        top, floors = max(walls, default=1), len(wide_floors(self._state.sides[side].kit))
        return _tower(top, max(2 - walls.count(top) // 2, 0), floors)

    def _worth(self, line: Continuation) -> float:
        """The lead over the best rival when the fours are gone, less the risk of getting there."""
        state = self._state
        piles, hands = dict(state.piles), [list(side.hand) for side in state.sides]
        cards = [list(own) for own in self._cards]
        turns = [chain(levels, repeat(1)) for levels in self._rivals]
        turns[self._own] = chain(line.turns, repeat(WAIT))
        for turn in range(state.seat, state.seat + len(state.players) * (len(line.turns) + 20)):
            side = state.side_of(turn % len(state.players))
            if level := next(turns[side]):
                drawn = self._drawn(level, hands[side], piles)
                cards[side] += [ScoredCard(Kind.HEKI, value, level, "wall") for value in drawn]
            if not piles[FOUR]:
                break
        scores = [self._score(own) for own in cards]
        own = scores.pop(self._own) * math.exp(-RISK * sum(line.turns))
        return own - max(scores, default=0.0)

    def _drawn(self, level: int, hand: list[int], piles: dict[int, int]) -> Iterator[int]:
        allowed = [value_for_level(level)] if self._state.variant.draw == "by_level" else sorted(piles)
        for _ in range(2):
            if held := [value for value in hand if value in allowed]:
                hand.remove(held[0])
                yield held[0]
            elif value := next((value for value in allowed if piles[value]), 0):
                piles[value] -= 1
                yield value

    def _score(self, cards: list[ScoredCard]) -> float:
        height = max((card.level for card in cards), default=0) * self._state.castle.stock.size(Kind.HEKI)[0]
        return score_cards(cards, self._state.variant, height).total
