"""A castle's score, card by card."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from castle_sim.cards.stock import Kind
from castle_sim.castle.model import Castle
from castle_sim.castle.walls import doubled_pairs
from castle_sim.errors import InputError
from castle_sim.games.goals import home_of_value, value_for_level
from castle_sim.games.variants import Variant
from castle_sim.units import MM

SCORING_FROM = 3  # The lowest value that scores in Idzzi.
TOP_LEVELS = 2  # That score in Saiten.


class ScoredCard(NamedTuple):
    """How one card takes part in a castle. Of a doubled pair, the later is the `double`."""

    kind: Kind
    value: int
    level: int
    posture: Literal["wall", "doubled", "double", "flat", "hand"]


class CardScore(NamedTuple):
    """What one card adds, and why."""

    card: ScoredCard
    points: int
    reason: str


@dataclass(frozen=True)
class Score:
    """A total, the sum that gives it, and a line for each card in building order."""

    total: float
    working: str
    lines: tuple[CardScore, ...]
    tie_breaks: tuple[float, ...] = ()


def score_castle(castle: Castle, variant: Variant) -> Score:
    """The score of a built castle."""
    return score_cards(scored_cards(castle), variant, castle.height)


def score_cards(cards: Sequence[ScoredCard], variant: Variant, height: float = 0.0) -> Score:
    """The score of cards that stand as described."""
    levels = max((card.level for card in cards if card.posture not in ("flat", "hand")), default=0)
    match variant.scoring:
        case "high_values":
            lines = tuple(_void(card, variant) or _high_value(card, variant) for card in cards)
            return Score(_sum(lines), f"1 point for each three or four that scores = {_sum(lines)}", lines)
        case "top_levels":
            lines = tuple(_void(card, variant) or _top_level(card, levels) for card in cards)
            total = _sum(lines) * levels
            return Score(total, f"{_sum(lines)} on the top two levels × {levels} levels = {total}", lines)
        case "cards":
            return Score(len(cards), f"1 point for each card in the castle = {len(cards)}", _counted(cards))
        case "size":
            total = round(height / MM)
            working = f"{total} mm high; a tie goes to more levels ({levels}), then more cards ({len(cards)})"
            return Score(total, working, _counted(cards), (levels, len(cards)))
    basis = {"carry": "the carries survived", "shake": "how long a shake is survived"}
    raise InputError(
        f"{variant.name} gives a castle no points: its score is {basis.get(variant.end, 'the Heki pulled')}. "
        "Play it with `castle-sim match` or `castle-sim play`."
    )


def scored_cards(castle: Castle) -> list[ScoredCard]:
    """How each card of a built castle stands."""
    pairs = doubled_pairs(castle)
    earlier, later = {pair[0] for pair in pairs}, {pair[1] for pair in pairs}

    def posture(card: int) -> Literal["wall", "doubled", "double", "flat"]:
        if not castle.structure.upright[card]:
            return "flat"
        return "double" if card in later else "doubled" if card in earlier else "wall"

    return [
        ScoredCard(card.kind, card.value, int(castle.structure.level[card.id]), posture(card.id))
        for card in castle.cards
    ]


def _sum(lines: Sequence[CardScore]) -> int:
    return sum(line.points for line in lines)


def _counted(cards: Sequence[ScoredCard]) -> tuple[CardScore, ...]:
    return tuple(CardScore(card, 1, "in the castle") for card in cards)


def _void(card: ScoredCard, variant: Variant) -> CardScore | None:
    """The line of a card that is no upright, single Heki."""
    if card.kind is not Kind.HEKI:
        return CardScore(card, 0, "only Heki score")
    reasons = {"flat": "lying flat", "hand": "in the hand", "double": "doubled onto another wall"}
    if not variant.house_rules.one_of_a_double_scores:
        reasons["doubled"] = "doubled by another wall"
    return CardScore(card, 0, reasons[card.posture]) if card.posture in reasons else None


def _high_value(card: ScoredCard, variant: Variant) -> CardScore:
    if card.value < SCORING_FROM:
        return CardScore(card, 0, "ones and twos do not score")
    if variant.draw == "by_level" and card.value != value_for_level(card.level):
        return CardScore(card, 0, home_of_value(card.value))
    return CardScore(card, 1, "an upright three or four")


def _top_level(card: ScoredCard, levels: int) -> CardScore:
    if card.level <= levels - TOP_LEVELS:
        return CardScore(card, 0, "below the top two levels")
    return CardScore(card, card.value, "upright on the top two levels")
