"""Shared piles of Heki. A turn is any floors from one's own kit, and then one draw."""

from collections import Counter
from dataclasses import replace

from castle_sim.cards.stock import Kind
from castle_sim.castle.plan import card_count
from castle_sim.games.goals import home_of_value, value_for_level
from castle_sim.games.moves import Built, Draw, Move, Outcome, Pass, Place, Placeable
from castle_sim.games.referee.building import (
    Mechanism,
    after_building,
    building_refusal,
    form_refusal,
    level_of,
    position_refusal,
    values_of,
    with_values,
)
from castle_sim.games.state import GameState, heki_values
from castle_sim.games.variants import VALUE_NAMES, Variant

FOUR = 4
DRAWING = {
    "by_level": "Ones go on level 1, twos on level 2, threes on level 3, and fours above.",
    "lowest_first": "Draw the lowest Heki left, and build freely.",
}
SCORING = {
    "high_values": "Each upright three or four scores 1.",
    "top_levels": "Score the values on your top two levels, times your levels.",
    "cards": "Each card in your castle scores 1.",
    "size": "The highest castle wins.",
}


class Piles(Mechanism):
    def move_kinds(self, variant: Variant) -> tuple[type[Move], ...]:
        return (Place, Draw, Pass)

    def refusal(self, state: GameState, move: Move) -> str | None:
        if isinstance(move, Draw):
            return _hand_refusal(state, move.values) or _pile_refusal(state, Counter(move.values))
        if not isinstance(move, Place):
            return None
        if malformed := form_refusal(move):
            return malformed
        if move.part.kind is not Kind.HEKI:
            return building_refusal(state, move)
        return position_refusal(state, move.part) or _heki_refusal(state, move.part)

    def spelt_out(self, state: GameState, move: Move) -> Move:
        if not isinstance(move, Place) or move.part.kind is not Kind.HEKI:
            return move
        return with_values(move, _values(state, move.part))

    def after(self, state: GameState, move: Move, outcome: Outcome) -> GameState:
        hand, piles = Counter(state.side.hand), Counter(state.piles)
        placed = Counter(values_of(move.part) or () if isinstance(move, Place) else ())
        drawn = Counter(move.values) if isinstance(move, Draw) else placed - hand
        piles.subtract(drawn)
        hand = hand + drawn - placed
        keeps_the_turn = False
        if isinstance(outcome, Built):
            (hand if state.variant.collapse == "keep_cards" else piles).update(heki_values(outcome.removed))
            state, keeps_the_turn = after_building(state, move, outcome), not placed and not outcome.removed
        passes = state.passes + 1 if isinstance(move, Pass) else 0
        return replace(
            state.with_side(hand=tuple(sorted(hand.elements()))),
            piles=dict(piles),
            passes=passes,
            seat=state.seat if keeps_the_turn else (state.seat + 1) % len(state.players),
            ended_by="pile_empty" if not piles[FOUR] else "blocked" if passes >= len(state.players) else None,
        )

    def goal_text(self, state: GameState) -> str:
        variant = state.variant
        return f"{DRAWING[str(variant.draw)]} {SCORING[variant.scoring]} Play ends when the fours are gone."


def lowest_left(state: GameState, count: int) -> tuple[int, ...]:
    """The values of the lowest Heki in the piles."""
    return tuple(sorted(Counter(state.piles).elements())[:count])


def _values(state: GameState, part: Placeable) -> tuple[int, ...]:
    """The part's own values; else those of its level, or the lowest of the hand and then of the piles."""
    count = card_count(part)
    if (given := values_of(part)) is not None:
        return given
    if state.variant.draw == "by_level":
        return (value_for_level(level_of(state, part)),) * count
    return (*state.side.hand, *lowest_left(state, count))[:count]


def _heki_refusal(state: GameState, part: Placeable) -> str | None:
    values, hand = Counter(_values(state, part)), Counter(state.side.hand)
    if values.total() < card_count(part):
        return "A tent takes two Heki, and only one is left: draw it, or place it by itself."
    if state.variant.draw == "by_level":
        level = level_of(state, part)
        if misplaced := values.keys() - {value_for_level(level)}:
            return f"That is level {level}, and {home_of_value(min(misplaced))}."
    drawn = values - hand
    if drawn and hand - values and state.variant.collapse == "keep_cards":
        return _must_use_the_hand(state)
    if drawn[FOUR] == state.piles[FOUR] and not state.variant.house_rules.last_draw_is_placed:
        return "Play ends the moment that the last four is drawn, so it cannot be placed: draw it."
    return _pile_refusal(state, drawn)


def _hand_refusal(state: GameState, values: tuple[int, ...]) -> str | None:
    most = state.variant.house_rules.most_drawn
    if not 1 <= len(values) <= most or not set(values) <= VALUE_NAMES.keys():
        return f"Draw from 1 to {most} Heki, with values from 1 to 4."
    return _must_use_the_hand(state) if state.side.hand else None


def _must_use_the_hand(state: GameState) -> str:
    return f"You hold {len(state.side.hand)} Heki, and must place what you hold before you draw again."


def _pile_refusal(state: GameState, drawn: Counter[int]) -> str | None:
    for value, count in sorted(drawn.items()):
        if count > state.piles[value]:
            return f"The pile of {VALUE_NAMES[value]} has {state.piles[value] or 'none'} left."
    passed_over = Counter(lowest_left(state, drawn.total())) - drawn
    if passed_over and state.variant.draw == "lowest_first":
        return f"No {VALUE_NAMES[max(drawn)]} may be drawn while {VALUE_NAMES[min(passed_over)]} are left."
    return None
