"""What the referee asks of each way of playing, and the rules of building, which most of them share."""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from castle_sim.building.builder import drawn
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.model import Castle
from castle_sim.castle.plan import Floor, Single, Tent, card_count, pieces
from castle_sim.castle.rules import Rule, broken_rules
from castle_sim.errors import InputError
from castle_sim.games.goals import goal_problems, parallel_problems, value_for_level
from castle_sim.games.moves import Bring, Built, Move, Outcome, Place, Placeable, StartAgain, TakeBack
from castle_sim.games.placing import preview, trouble_with
from castle_sim.games.scoring import score_castle
from castle_sim.games.state import GameState, heki_values
from castle_sim.games.variants import VALUE_NAMES, Goal, Variant
from castle_sim.units import DEG, MM

ARMS_REACH = 1.0  # m from the middle of a player's place, along x and along y.
HIGHEST_REACH = 5.0  # m
LEANS = (1 * DEG, 80 * DEG)


class Mechanism(ABC):
    """The rules that several variants share. It holds no state."""

    @abstractmethod
    def move_kinds(self, variant: Variant) -> tuple[type[Move], ...]: ...

    @abstractmethod
    def refusal(self, state: GameState, move: Move) -> str | None:
        """Why a move of one of those kinds is illegal now."""

    @abstractmethod
    def after(self, state: GameState, move: Move, outcome: Outcome) -> GameState:
        """Account for the cards, then pass the turn on or end the game."""

    @abstractmethod
    def goal_text(self, state: GameState) -> str: ...

    def spelt_out(self, state: GameState, move: Move) -> Move:
        """The move with Heki of their level's value, or else the nearest that is not all on the tables."""
        if not isinstance(move, Place) or move.part.kind is not Kind.HEKI or values_of(move.part):
            return move
        built = heki_values([card for castle in state.castles for card in castle.cards])
        wanted = value_for_level(level_of(state, move.part))
        left = (Counter(state.variant.heki_by_value) - built).elements()
        return with_values(move, sorted(left, key=lambda value: abs(value - wanted)))

    def score(self, state: GameState, side: int) -> float:
        return score_castle(state.castles[side], state.variant).total

    def has_earned_a_win(self, state: GameState, side: int) -> bool:
        """Whether a side has done the least that the variant asks."""
        return self.score(state, side) > 0

    def rank(self, state: GameState, side: int) -> tuple[float, ...]:
        """The highest rank wins."""
        score = score_castle(state.castles[side], state.variant)
        return (score.total, *score.tie_breaks)


def building_refusal(state: GameState, move: Move) -> str | None:
    """Why a part may not be placed from the kit, or taken off again."""
    match move:
        case Place(part):
            return form_refusal(move) or kit_refusal(state, cards_of([part])) or position_refusal(state, part)
        case TakeBack() | StartAgain() if not state.castle.cards:
            return "There is nothing on your table to take off."
        case TakeBack():
            last = last_part(state.castle)
            if above := set().union(*(state.castle.structure.loads[card] for card in last)) - set(last):
                name = state.castle.cards[min(above)].name
                return f"The last part cannot be taken back: {name} rests on it."
    return None


def form_refusal(move: Place) -> str | None:
    """Why a placement could not be made on any table."""
    part = move.part
    if not isinstance(part, Floor | Tent | Single):
        return "A move places one floor, one tent or one card."
    if not part.kind.is_games:
        return f"The game has no {part.kind.label}: play with Heki, Gamen and Yanegae."
    if not 0 <= move.haste <= 1:
        return f"Haste runs from 0 to 1, and {move.haste:g} is outside that."
    x, y, z = part.position if isinstance(part, Single) else (*part.at, 0.0)
    if not (abs(x) <= ARMS_REACH and abs(y) <= ARMS_REACH and 0 <= z <= HIGHEST_REACH):
        reach = f"{ARMS_REACH / MM:g} mm from the middle of your place"
        return f"That is out of reach: build within {reach}, and {HIGHEST_REACH / MM:g} mm above it."
    if not all(map(math.isfinite, part.rotation if isinstance(part, Single) else [part.turn])):
        return "The angle is not a number."
    if isinstance(part, Tent) and part.kind not in (Kind.HEKI, Kind.GAMEN):
        return f"A tent is made of Heki or of Gamen, not of {part.kind.label}."
    if isinstance(part, Tent) and part.lean is not None and not LEANS[0] <= part.lean <= LEANS[1]:
        return f"A tent leans from {LEANS[0] / DEG:g}° to {LEANS[1] / DEG:g}°."
    values = values_of(part)
    if values is not None and part.kind is not Kind.HEKI:
        return f"A {part.kind.label} has no value."
    if values is not None and (len(values) != card_count(part) or not set(values) <= VALUE_NAMES.keys()):
        return "Each Heki has one value, from 1 to 4."
    return None


def kit_refusal(state: GameState, needed: Counter[Kind]) -> str | None:
    kit = state.side.kit
    lacks = [
        f"{kind.counted(count)}, and your kit has {kit[kind] or 'none'} left"
        for kind, count in needed.items()
        if count > kit[kind]
    ]
    return f"That takes {'; and '.join(lacks)}." if lacks else None


def position_refusal(state: GameState, part: Placeable) -> str | None:
    """Why a part may not go just there. Whether it would stand is for the physics to say."""
    if isinstance(part, Floor):
        return None
    try:
        castle = with_part(state, part)
    except InputError as error:
        return str(error)
    # A base is judged on the finished castle, since it takes three moves to build.
    binding = {Rule.THIRD_SIMEGU, Rule.QUARTER_TURN} if state.variant.enforces_antei else {Rule.THIRD_SIMEGU}
    broken = [rule for rule in broken_rules(castle) if rule.rule in binding]
    already = broken_rules(state.castle) if broken else []
    reasons = [rule.text for rule in broken if rule not in already]
    if parallel := parallel_problems(castle, state.variant):
        reasons += parallel[len(parallel_problems(state.castle, state.variant)) :]
    # A part that cannot get to its place breaks a rule only by the way.
    return (trouble_with(state.castle, part) or reasons[0]) if reasons else None


def with_values(move: Place, values: Sequence[int]) -> Place:
    """The move with the first of these values for its Heki."""
    if isinstance(move.part, Tent):
        return replace(move, part=replace(move.part, values=(values[0], values[1])))
    return replace(move, part=replace(move.part, value=values[0]))


def goal_refusal(state: GameState, goal: Goal) -> str | None:
    """Why the castle does not yet meet a goal."""
    problems = goal_problems(state.castle, goal, state.dealt()) or [
        rule.text
        for rule in broken_rules(state.castle)
        if state.variant.enforces_antei or not rule.is_about_antei
    ]
    return " ".join(problems or parallel_problems(state.castle, state.variant)) or None


def bring_refusal(state: GameState, move: Bring) -> str | None:
    if state.castle.cards:
        return "A saved castle needs an empty table."
    parts = parts_of(move, state.castle.stock)
    if not parts or len(parts) < len(pieces(move.plan, state.castle.stock)):
        return "A saved castle is made of floors, tents and single cards, with no heap, cell or weight."
    malformed = next(filter(None, (form_refusal(Place(part)) for part in parts)), None)
    if reason := malformed or kit_refusal(state, cards_of(parts)):
        return reason
    try:
        drawn(move.plan, state.castle.stock)
    except InputError as error:
        return str(error)
    return None


def after_building(state: GameState, move: Move, built: Built) -> GameState:
    """Take what was placed out of the kit, put what left the table back, and run the player's clock."""
    kit = Counter(state.side.kit)
    kit.subtract(cards_of(parts_of(move, state.castle.stock)))
    kit.update(card.kind for card in built.removed)
    if state.variant.mechanism == "piles":
        kit[Kind.HEKI] = 0  # They belong to the piles or to the hand.
    clocks = list(state.clocks)
    clocks[state.seat] += built.seconds
    state = state.with_side(kit=dict(kit), collapses=state.side.collapses + built.collapsed)
    return replace(state.with_castle(built.castle), clocks=tuple(clocks))


def with_part(state: GameState, part: Placeable) -> Castle:
    """The castle of the side to move, with a part added exactly as aimed."""
    # The preview is cached, so a point that was given as a list or an array must become a tuple.
    points = {key: tuple(value) for key, value in vars(part).items() if isinstance(value, list | np.ndarray)}
    slack = state.variant.house_rules.slack_deg * DEG
    return preview(state.castle, replace(part, **cast(Any, points)), slack)


def level_of(state: GameState, part: Placeable) -> int:
    """The level on which a part would be."""
    return int(with_part(state, part).structure.level[-1])


def last_part(castle: Castle) -> list[int]:
    return [card.id for card in castle.cards[-2:] if card.piece == castle.cards[-1].piece]


def parts_of(move: Move, stock: Stock) -> list[Placeable]:
    """The parts that a move puts on the table."""
    if isinstance(move, Bring):
        return [part for part in pieces(move.plan, stock) if isinstance(part, Placeable)]
    return [move.part] if isinstance(move, Place) else []


def cards_of(parts: Iterable[Placeable]) -> Counter[Kind]:
    return Counter(part.kind for part in parts for _ in range(card_count(part)))


def values_of(part: Placeable) -> tuple[int, ...] | None:
    if isinstance(part, Tent):
        return part.values
    return None if part.value is None else (part.value,)
